#include "host/backend/motion/resident_variants.h"

#include <algorithm>

namespace warpath {

void ResidentVariants::upload_skies(Device& device, std::span<const SceneVariant> variants) {
  auto old = std::exchange(skies_, {});
  for (const SceneVariant& variant : variants) {
    if (auto kept = old.extract(variant.sky)) skies_.insert(std::move(kept));
  }
  old.clear();
  for (const SceneVariant& variant : variants) {
    if (!variant.sky || skies_.contains(variant.sky)) continue;
    ResidentSky sky{};
    sky.view = variant.sky->view([&]<typename Value>(std::span<const Value> values) {
      return static_cast<const Value*>(sky.allocations.emplace_back(device.upload(std::as_bytes(values))).get());
    });
    skies_.emplace(variant.sky, std::move(sky));
  }
}

// Thousands of worlds have a few bytes each, so all go in one copy.
void ResidentVariants::upload_lights(Device& device, std::span<const SceneVariant> variants) {
  const auto is_known = [&](const SceneVariant& variant) {
    return !variant.lights || lights_.contains(variant.lights);
  };
  if (std::ranges::all_of(variants, is_known)) return;
  lights_.clear();
  decltype(lights_) lights;
  for (const SceneVariant& variant : variants) {
    if (variant.lights) lights.try_emplace(variant.lights);
  }
  std::vector<std::byte> bytes;
  const auto pack = [&](const std::byte* target) {
    bytes.clear();
    for (auto& [compiled, view] : lights) {
      view = compiled->view([&]<typename Value>(std::span<const Value> values) {
        static_assert(sizeof(Value) % 16 == 0, "so that the next array is aligned");
        const std::size_t first = bytes.size();
        bytes.insert(bytes.end(), std::as_bytes(values).begin(), std::as_bytes(values).end());
        return target == nullptr ? nullptr : reinterpret_cast<const Value*>(target + first);
      });
    }
  };
  pack(nullptr);
  pack(light_bytes_.reserve(device, bytes.size()));
  light_bytes_.assign(device, bytes);
  lights_ = std::move(lights);
}

void ResidentVariants::apply(ResidentScene& scene, SceneMotion motion, std::span<const SceneVariant> variants,
                             const TreeOf& tree_of) {
  Device& device = scene.device();
  upload_skies(device, variants);
  upload_lights(device, variants);
  scene.set_motion(motion);
  if (variants.empty()) return;
  std::vector<SceneView> table(variants.size(), scene.view());
  for (std::uint32_t i = 0; i < table.size(); ++i) {
    const SceneVariant& variant = variants[i];
    SceneView& view = table[i];
    if (tree_of) view.tree = tree_of(i);
    if (variant.lights) view.lights = lights_.at(variant.lights);
    if (variant.sky) view.sky = skies_.at(variant.sky).view;
    variant.lights_in(scene.compiled()).set_shares(variant.sky_in(scene.compiled()), view.lights);
    view.rays_find_light |= view.lights.sized_count > 0 || max_component(view.sky.scale) > 0;
  }
  motion.variants = table_.assign(device, table);
  scene.set_motion(motion);
}

}  // namespace warpath
