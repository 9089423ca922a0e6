#include "host/compile/motion/keys.h"

#include <algorithm>
#include <bit>
#include <ranges>

#include "bvh/build/top_level.h"
#include "host/compile/motion/placing.h"
#include "megakernel/scene/motion_records.h"

namespace warpath {
namespace {

// How far a point may stray from its true path, as a share of its mesh's size. A rotation then has a key about every
// 4 degrees, or every 7 for a joint.
constexpr float rigid_tolerance = 5e-4F;
constexpr float deformer_tolerance = 2e-3F;

// The segments of one motion are a power of two, up to the first figure. The keys of all are limited by the second.
constexpr std::size_t max_rigid_segments = 1024;
constexpr std::size_t max_placement_keys = 1 << 21;
constexpr std::size_t max_deformer_segments = 64;
constexpr std::size_t max_triangle_keys = 1 << 23;

// However straight the motion. Each has a tree of its own, whose boxes are then little larger than at rest.
constexpr std::size_t min_deformer_segments = 8;

// The poses at equal steps over the shutter, each found once.
class ShutterPoses {
 public:
  ShutterPoses(const Animation& animation, const FrameTiming& timing) : animation_(animation), timing_(timing) {
    for (const AnimationNode& node : animation.nodes) {
      for (const AnimationTrack& track : node.tracks) {
        const auto keys = std::ranges::lower_bound(track.times, timing.time + timing.shutter) -
                          std::ranges::upper_bound(track.times, timing.time);
        if (keys > 0) least_segments_ = std::max(least_segments_, std::bit_ceil<std::size_t>(keys + 1));
      }
    }
  }

  const Pose& at(std::size_t key, std::size_t segments) {
    const double time = timing_.time + timing_.shutter * (static_cast<double>(key) / static_cast<double>(segments));
    return poses_.try_emplace(time, animation_, time).first->second;
  }

  // Fewer could step over whole turns, and see no motion.
  std::size_t least_segments() const { return least_segments_; }

 private:
  const Animation& animation_;
  FrameTiming timing_;
  std::size_t least_segments_ = 2;
  std::map<double, Pose> poses_;
};

// The fewest keys between which the motion is nearly linear: one, if there is no motion. `is_midway(a, b, c)` says
// whether b lies half way from a to c.
template <typename Sample, typename IsMidway, typename IsSame>
auto choose_keys(ShutterPoses& poses, std::size_t least_segments, std::size_t most_segments, const Sample& sample,
                 const IsMidway& is_midway, const IsSame& is_same) {
  most_segments = std::bit_floor(std::max<std::size_t>(most_segments, 2));
  for (std::size_t segments = std::min(std::max(least_segments, poses.least_segments()), most_segments);;
       segments *= 2) {
    std::vector<decltype(sample(poses.at(0, 1)))> keys;
    for (std::size_t key = 0; key <= segments; ++key) keys.push_back(sample(poses.at(key, segments)));
    bool is_linear = true;
    bool is_still = true;
    for (std::size_t key = 0; key < segments && segments < most_segments && is_linear; ++key) {
      const auto middle = sample(poses.at(2 * key + 1, 2 * segments));
      is_linear = is_midway(keys[key], middle, keys[key + 1]);
      is_still = is_still && is_same(keys[0], middle);
    }
    if (!is_linear) continue;
    if (is_still && std::ranges::all_of(keys, [&](const auto& key) { return is_same(keys[0], key); })) keys.resize(1);
    return keys;
  }
}

// For points with coordinates up to `extent`.
bool is_midway(const JointMatrix& from, const JointMatrix& middle, const JointMatrix& to, Vec3 extent,
               float tolerance) {
  const auto error = [&](const auto& part) { return abs(mix(part(from), part(to), 0.5F) - part(middle)); };
  const Matrix3 linear{error([](const JointMatrix& m) { return m.linear.x; }),
                       error([](const JointMatrix& m) { return m.linear.y; }),
                       error([](const JointMatrix& m) { return m.linear.z; })};
  const Vec3 stray = linear * extent + error([](const JointMatrix& m) { return m.translation; });
  const float rounding = 0x1p-22F * max_component(abs(middle.translation));
  return !(max_component(stray) > tolerance * max_component(abs(middle.linear) * extent) + rounding);
}

template <typename Value>
bool has_same_bits(const Value& first, const Value& second) {
  using Words = std::array<std::uint32_t, sizeof(Value) / 4>;
  return std::bit_cast<Words>(first) == std::bit_cast<Words>(second);
}

DeformerPoses sample_deformers(ShutterPoses& poses, const CompiledDeformers& deformers,
                               const CompiledGeometry& geometry, bool is_open) {
  const auto sample = [&](const Pose& pose) {
    DeformerPoses key;
    deformers.add_key(pose, key);
    return key;
  };
  if (!is_open || deformers.vertices.empty()) return sample(poses.at(0, 1));
  const auto all_midway = [&](const DeformerPoses& from, const DeformerPoses& middle, const DeformerPoses& to) {
    std::size_t joint = 0;
    for (const CompiledDeformers::Rig& rig : deformers.rigs) {
      for (const std::size_t end = joint + rig.source.joints.size(); joint < end; ++joint) {
        if (!is_midway(from.joints[joint], middle.joints[joint], to.joints[joint], geometry.mesh_extents[rig.mesh],
                       deformer_tolerance))
          return false;
      }
    }
    return std::ranges::none_of(std::views::iota(std::size_t{0}, from.morph_weights.size()), [&](std::size_t i) {
      return std::abs(mix(from.morph_weights[i], to.morph_weights[i], 0.5F) - middle.morph_weights[i]) >
             deformer_tolerance;
    });
  };
  const auto is_same = [](const DeformerPoses& first, const DeformerPoses& second) {
    return std::ranges::equal(first.joints, second.joints, has_same_bits<JointMatrix>) &&
           first.morph_weights == second.morph_weights;
  };
  std::size_t triangles = 0;
  for (const CompiledDeformers::Rig& rig : deformers.rigs) triangles += geometry.meshes[rig.mesh].size();
  const std::size_t most =
      std::min(max_deformer_segments, max_triangle_keys / std::max(triangles, deformers.vertices.size()));
  DeformerPoses all;
  for (const DeformerPoses& key : choose_keys(poses, min_deformer_segments, most, sample, all_midway, is_same)) {
    ++all.keys;
    all.joints.insert(all.joints.end(), key.joints.begin(), key.joints.end());
    all.morph_weights.insert(all.morph_weights.end(), key.morph_weights.begin(), key.morph_weights.end());
  }
  return all;
}

}  // namespace

FrameKeys sample_frame(const Animation& animation, const std::map<std::uint32_t, Instance>& attached,
                       const CompiledDeformers& deformers, const CompiledGeometry& geometry,
                       const FrameTiming& timing) {
  ShutterPoses poses(animation, timing);
  FrameKeys frame{bvh::placements_of(geometry.instances),
                  sample_deformers(poses, deformers, geometry, timing.shutter > 0)};
  std::vector<bool> deforms(geometry.meshes.size());
  for (const CompiledDeformers::Rig& rig : deformers.rigs) deforms[rig.mesh] = true;
  for (std::size_t i = 0; i < geometry.instances.size(); ++i)
    frame.placements[i].deforms = deforms[geometry.instances[i].mesh] ? 1 : 0;

  for (const double sign : {1, -1}) {
    if (!timing.flow_step) break;
    const Pose pose(animation, timing.time + sign * *timing.flow_step);
    const std::size_t first = frame.flow_placements.size();
    frame.flow_placements.insert(frame.flow_placements.end(), frame.placements.begin(), frame.placements.end());
    for (const auto& [index, instance] : attached) {
      static_cast<Placement&>(frame.flow_placements[first + index]) = placement_in(pose, instance, geometry, index);
    }
    deformers.add_key(pose, frame.flow_deformers);
  }

  const std::size_t most =
      std::min(max_rigid_segments, max_placement_keys / (attached.size() + animation.nodes.size() + 1));
  for (const auto& [index, instance] : attached) {
    const Vec3 extent = geometry.mesh_extents[geometry.instances[index].mesh];
    const auto sample = [&](const Pose& pose) { return placement_in(pose, instance, geometry, index); };
    const auto lies_midway = [&](const Placement& from, const Placement& middle, const Placement& to) {
      const auto matrix = [](const Placement& each) { return JointMatrix{each.to_world, each.translation}; };
      return is_midway(matrix(from), matrix(middle), matrix(to), extent, rigid_tolerance);
    };
    const std::vector<Placement> keys = timing.shutter > 0
                                            ? choose_keys(poses, 1, most, sample, lies_midway, has_same_bits<Placement>)
                                            : std::vector{sample(poses.at(0, 1))};
    bvh::PlacementRecord& record = frame.placements[index];
    static_cast<Placement&>(record) = keys.front();
    if (keys.size() == 1) continue;
    record.first_key = static_cast<std::uint32_t>(frame.placements.size());
    record.segments = static_cast<std::uint32_t>(keys.size() - 1);
    for (const Placement& key : keys) frame.placements.push_back({key});
  }
  return frame;
}

}  // namespace warpath
