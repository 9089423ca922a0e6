#include "host/render/motion/moving_scene.h"

#include "host/compile/scene_features.h"
#include "host/system/require.h"

namespace warpath {

Features MovingScene::features_of(std::span<const SceneVariant> variants, const CompiledScene& scene) {
  Features features = variants.empty() ? 0 : feature::variants;
  for (const SceneVariant& variant : variants)
    features |= warpath::features_of(variant.lights_in(scene), variant.sky_in(scene));
  return features;
}

void require_motion(std::span<const Settings> views, bool has_animation, std::uint32_t worlds) {
  for (const Settings& view : views) {
    require(has_animation || !view.camera.node, "a view's camera has a node, but the scene has no animation");
    if (view.world >= worlds)
      throw Error(fmt::format("`Settings::world` {}: give a world from 0 to {}", view.world, worlds - 1));
  }
}

}  // namespace warpath
