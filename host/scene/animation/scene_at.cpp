#include <warpath/animation.h>

#include "host/scene/animation/check_animation.h"
#include "host/scene/animation/deform.h"
#include "host/scene/animation/lights_at.h"
#include "host/scene/check_scene.h"

namespace warpath {

Scene scene_at(Scene scene, double time) {
  if (!scene.animation) return scene;
  check_scene(scene);
  require_time(time);
  const Pose pose(*scene.animation, time);
  pose_geometry(scene, pose);
  for (Material& material : scene.materials) material = pose.of(material);
  for (Camera& camera : scene.cameras) camera = pose.of(camera);
  scene.lights = lights_at(pose, scene.lights);
  scene.animation.reset();
  return scene;
}

Camera camera_at(const Animation& animation, const Camera& camera, double time) {
  check_nodes(animation);
  require_time(time);
  return Pose(animation, time).of(camera);
}

}  // namespace warpath
