// Bringing a scene in a device's memory to a frame of its animation. The device deforms the meshes and refits their
// trees, the other meshes' trees stay, and the host builds the level above the instances.
#pragma once

#include "host/backend/device_vector.h"
#include "host/backend/motion/flow.h"
#include "host/backend/motion/refit_stages.h"
#include "host/backend/motion/stage_runner.h"
#include "host/backend/resident_scene.h"
#include "host/compile/motion/keys.h"

namespace warpath {

// The scene and the deformers must outlive it.
class ResidentAnimation {
 public:
  ResidentAnimation(ResidentScene& scene, const CompiledDeformers& deformers);

  // False if the scene has got another tree since move_to().
  bool has_its_tree() const { return scene_.tree() == tree_; }

  // The scene's tree must be a bvh4. Its rows are changed in place.
  void move_to(const FrameKeys& frame);

  // With no variants.
  const SceneMotion& motion() const { return motion_; }

  // The next frame and the previous one, with no cameras.
  const std::array<OtherFrame, 2>& other_frames() const { return other_frames_; }

 private:
  void list_entries();
  void reserve_slices(std::uint32_t keys);
  DeformVertices deforming(const DeformerPoses& poses, DeviceVector<VertexKey>& keys);
  std::vector<Box> refit(const DeformerPoses& poses);
  void build_top_level(const FrameKeys& frame, std::span<const Box> deformed);
  void place_other_frames(const FrameKeys& frame);

  ResidentScene& scene_;
  Device& device_;
  const CompiledDeformers& deformers_;
  StageRunner runner_;
  std::vector<Allocation> uploads_;
  DeformerView view_;

  std::shared_ptr<const ResidentTree> first_tree_, tree_;  // as it was built, and as it is posed; they share their rows
  std::vector<std::uint32_t> level_starts_;                // and the end of the last
  std::vector<bvh::Reference> roots_in_slice_;
  std::uint64_t own_rows_ = 0, slice_rows_ = 0, reserved_slices_ = 0;  // the first is without the slices
  DeviceVector<RefitEntry> entries_;
  DeviceVector<Box> boxes_;

  DeviceVector<JointMatrix> joints_;
  DeviceVector<float> morph_weights_;
  DeviceVector<VertexKey> vertex_keys_, flow_vertex_keys_;
  DeviceVector<bvh::PlacementRecord> placements_, flow_placements_;
  SceneMotion motion_{};
  std::array<OtherFrame, 2> other_frames_{};
};

}  // namespace warpath
