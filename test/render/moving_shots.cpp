#include "test/render/moving_shots.h"

namespace warpath::test {

using Property = AnimationTrack::Property;

std::uint32_t add_node(Scene& scene, AnimationNode node) {
  if (!scene.animation) scene.animation = {.clip = {"clip", 1}};
  scene.animation->nodes.push_back(std::move(node));
  return static_cast<std::uint32_t>(scene.animation->nodes.size() - 1);
}

void attach_last(Scene& scene, AnimationNode node) {
  scene.instances.back().node = add_node(scene, std::move(node));
  scene.instances.back().dynamic = true;
}

AnimationTrack linear(AnimationTrack::Property property, std::vector<float> from, const std::vector<float>& to) {
  from.insert(from.end(), to.begin(), to.end());
  return {.property = property, .times = {0, 1}, .values = std::move(from)};
}

AnimationTrack spin_about_z(double turns) {
  AnimationTrack track{Property::rotation};
  const auto steps = static_cast<int>(std::ceil(4 * turns));
  for (int step = 0; step <= steps; ++step) {
    const double half_angle = std::numbers::pi * turns * step / steps;
    track.times.push_back(static_cast<double>(step) / steps);
    track.values.insert(track.values.end(),
                        {0, 0, static_cast<float>(std::sin(half_angle)), static_cast<float>(std::cos(half_angle))});
  }
  return track;
}

Shot moving_stage() {
  Shot shot{.lighting = {.sky_radiance = {0.3F, 0.3F, 0.3F}},
            .settings = {.width = 16, .height = 16, .max_bounces = 2}};
  shot.add(square(4), lambert(0.8F), {moved({0, 0, -1})});
  shot.add(level_square(4, -1.5F), lambert(0.6F));
  shot.look({0.1, 0.3, 6}, {0, 0, 0}, 35);
  return shot;
}

void add_swinging_box(Shot& shot) {
  const std::uint32_t slide =
      add_node(shot.scene, {.tracks = {linear(Property::translation, {-0.5F, 0, 0}, {0.5F, 0.2F, 0})}});
  shot.add(cube({0.4F, 0.3F, 0.2F}), lambert(0.05F), {moved({0.9, 0, 0.5})});
  attach_last(shot.scene, {.parent = slide, .tracks = {spin_about_z(0.6)}});
}

void add_bending_ball(Shot& shot) {
  Primitive shape = ball(2, true);
  MorphTarget bulge;
  for (Float3& position : shape.positions) {
    const float upper = (position[1] + 1) / 2;
    shape.joint_weights.insert(shape.joint_weights.end(), {{0, 2 - 2 * upper}, {1, 2 * upper}});
    bulge.positions.push_back({0.3F * position[0], 0, 0});
    bulge.normals.push_back({-0.3F * position[0], 0, 0});
    position = {0.35F * position[0], position[1], 0.35F * position[2]};
  }
  shape.morph_targets = {{}, bulge};
  shot.add(shape, lambert(0.1F), {moved({-0.2, 0, 0})});
  Scene& scene = shot.scene;
  scene.instances.back().dynamic = true;
  const std::uint32_t root =
      add_node(scene, {.tracks = {linear(Property::translation, {-0.6F, -0.5F, 0}, {0.9F, -0.5F, 0})}});
  const std::uint32_t tip = add_node(scene, {.parent = root, .tracks = {spin_about_z(0.2)}});
  scene.meshes.back().joints = {{root, moved({0, 0.5, 0})}, {tip, moved({0, 0.5, 0})}};
  scene.meshes.back().morph_node = add_node(scene, {.tracks = {linear(Property::weights, {1, 0}, {0, 1})}});
}

void add_turning_lamp(Shot& shot) {
  shot.add(level_square(0.3F, 0), lamp(8), {moved({0, -0.7, 0})});
  attach_last(shot.scene, {.tracks = {spin_about_z(0.5)}});
}

void add_unfolding_lamp(Shot& shot) {
  Primitive shape = reversed(square(0.5F));
  shape.morph_targets = {{shape.positions}};
  shape.positions.assign(4, {});
  for (Float3& offset : shape.morph_targets[0].positions) offset[0] += 1;
  shot.add(shape, lamp(6), {moved({-0.5, 0.5, 0})});
  shot.scene.instances.back().dynamic = true;
  shot.scene.meshes.back().morph_node = add_node(shot.scene, {.tracks = {linear(Property::weights, {0}, {1})}});
}

void add_passing_light(Shot& shot) {
  shot.scene.lights.push_back(
      {.node = add_node(shot.scene, {.tracks = {linear(Property::translation, {-2, 1, 0}, {2, 0, 0}),
                                                linear(Property::intensity, {1}, {4})}})});
}

void add_panning_camera(Shot& shot) {
  shot.settings.camera.node = add_node(shot.scene, {.tracks = {linear(Property::translation, {0, 0, 0}, {0.6F, 0, -1}),
                                                               spin_about_z(0.2), linear(Property::fov, {35}, {45})}});
}

void add_changing_poster(Shot& shot) {
  Material material = lambert(1);
  material.base_color_texture = shot.add(Bitmap{"", 2, 1, std::vector<float>{1, 0, 0, 1, 0, 0, 1, 1}});
  material.emission = {1, 1, 1};
  AnimationTrack slide = linear(Property::uv_offset, {0, 0}, {0.5F, 0});
  slide.field = "pbrMetallicRoughness/baseColorTexture";
  material.node = add_node(shot.scene, {.tracks = {slide, linear(Property::emission_strength, {-1}, {1})}});
  shot.add(square(0.6F), material, {moved({1.2, 1.2, -0.9})});
}

Shot moving_shot() {
  Shot shot = moving_stage();
  for (const auto add : {add_swinging_box, add_bending_ball, add_turning_lamp, add_unfolding_lamp, add_passing_light,
                         add_panning_camera, add_changing_poster})
    add(shot);
  return shot;
}

}  // namespace warpath::test
