// Sampling an animation for one frame: the keys of its shutter, and the poses that its flow leads to.
#pragma once

#include "host/compile/motion/deformers.h"

namespace warpath {

struct FrameTiming {
  double time = 0;
  double shutter = 0;
  std::optional<double> flow_step;  // in seconds, if the flow is wanted

  bool operator==(const FrameTiming&) const = default;
};

struct FrameKeys {
  // One for each compiled instance, and then the keys that those name.
  std::vector<bvh::PlacementRecord> placements;
  DeformerPoses deformers;

  // At the next frame, and then at the previous one. Empty without flow.
  std::vector<bvh::PlacementRecord> flow_placements;
  DeformerPoses flow_deformers;

  // The instance's own placement if it has no keys.
  std::span<const bvh::PlacementRecord> keys_of(std::size_t instance) const {
    const bvh::PlacementRecord& own = placements[instance];
    return std::span(placements).subspan(own.segments > 0 ? own.first_key : instance, own.segments + 1);
  }
};

// `attached` holds the instances that have nodes, by their indices in the geometry. The others stay where they are.
FrameKeys sample_frame(const Animation& animation, const std::map<std::uint32_t, Instance>& attached,
                       const CompiledDeformers& deformers, const CompiledGeometry& geometry, const FrameTiming& timing);

}  // namespace warpath
