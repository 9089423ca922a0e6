// The table of SceneMotion::variants in a device's memory, with the lights and skies that it points to.
#pragma once

#include "host/backend/device_vector.h"
#include "host/backend/resident_scene.h"
#include "host/compile/motion/scene_variant.h"

namespace warpath {

class ResidentVariants {
 public:
  using TreeOf = std::function<bvh::View(std::uint32_t variant)>;

  // Gives the scene this motion, with a table of the variants if there are any. Without `tree_of`, all have the
  // scene's tree. It uploads no sky that the last call had, and no lights unless some are new.
  void apply(ResidentScene& scene, SceneMotion motion, std::span<const SceneVariant> variants,
             const TreeOf& tree_of = {});

 private:
  struct ResidentSky {
    Sky view;
    std::vector<Allocation> allocations;
  };

  void upload_skies(Device& device, std::span<const SceneVariant> variants);
  void upload_lights(Device& device, std::span<const SceneVariant> variants);

  std::map<std::shared_ptr<const CompiledSky>, ResidentSky> skies_;
  std::map<std::shared_ptr<const CompiledLights>, Lights> lights_;
  DeviceVector<std::byte> light_bytes_;
  DeviceVector<SceneView> table_;
};

}  // namespace warpath
