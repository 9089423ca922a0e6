// Morphing and linear blend skinning of one vertex. Devices and the host run this source, and get the same bits.
#pragma once

#include <warpath/scene.h>

#include "bvh/build/tree.h"
#include "megakernel/scene/mesh_records.h"

namespace warpath {

struct alignas(16) RestVertex {
  Vec3 position;
  std::uint32_t part;  // in DeformerView::parts
  Vec3 normal;         // zero for none, as is the tangent
  Vec4 tangent;
};
static_assert(sizeof(RestVertex) == 48);

// One primitive of a mesh that deforms.
struct DeformedPart {
  std::uint32_t first_vertex;
  std::uint32_t first_joint_weight, joint_weights;  // the second is for each vertex
  std::uint32_t first_target, targets;
  std::uint32_t first_joint, first_morph_weight;  // of its mesh, in a key of DeformerKeys
};

// Where the offsets of a morph target's first vertex lie in DeformerView::offsets.
struct TargetRecord {
  static constexpr std::uint32_t none = 0xFFFFFFFFU;

  std::uint32_t positions, normals, tangents;
};

struct alignas(16) JointMatrix {
  Matrix3 linear;
  Vec3 translation;
};
static_assert(sizeof(JointMatrix) == 48);

// The joints and the morph weights of all meshes, at each of several times in turn.
struct DeformerKeys {
  const JointMatrix* joints;
  const float* morph_weights;
  std::uint32_t joints_per_key, morph_weights_per_key;
};

struct DeformedVertex {
  Vec3 position;  // zero if it would not be finite
  std::uint32_t normal, tangent;
};

struct DeformerView {
  const RestVertex* vertices;
  const DeformedPart* parts;
  const JointWeight* joint_weights;  // those of a vertex add up to 1, or are all 0
  const TargetRecord* targets;
  const Vec3* offsets;

  WARPATH_FUNCTION DeformedVertex deform(std::uint32_t index, const DeformerKeys& keys, std::uint32_t key) const {
    const RestVertex rest = vertices[index];
    const DeformedPart part = parts[rest.part];
    const std::uint32_t in_part = index - part.first_vertex;
    Vec3 position = rest.position;
    Vec3 normal = rest.normal;
    Vec3 tangent = rest.tangent.xyz();
    for (std::uint32_t i = 0; i < part.targets; ++i) {
      const float weight =
          keys.morph_weights[std::size_t{key} * keys.morph_weights_per_key + part.first_morph_weight + i];
      if (weight == 0) continue;
      const TargetRecord target = targets[part.first_target + i];
      const auto add = [&](Vec3& value, std::uint32_t first) {
        if (first != TargetRecord::none) value = madd(offsets[first + in_part], weight, value);
      };
      add(position, target.positions);
      add(normal, target.normals);
      add(tangent, target.tangents);
    }

    const auto [linear, translation] = blend(part, in_part, keys.joints + std::size_t{key} * keys.joints_per_key);
    const Matrix3 cofactors{cross(linear.y, linear.z), cross(linear.z, linear.x), cross(linear.x, linear.y)};
    const bool mirrors = dot(linear.x, cofactors.x) < 0;
    position = linear * position + translation;
    const Vec3 size = abs(position);
    return {size.x + size.y + size.z <= bvh::max_coordinate ? position : Vec3{},
            pack(cofactors * (mirrors ? -normal : normal)),
            (pack(linear * tangent) & ~1U) | ((rest.tangent.w < 0) != mirrors ? 1 : 0)};
  }

 private:
  WARPATH_FUNCTION JointMatrix blend(const DeformedPart& part, std::uint32_t in_part, const JointMatrix* joints) const {
    JointMatrix sum{};
    bool is_moved = false;
    for (std::uint32_t i = 0; i < part.joint_weights; ++i) {
      const JointWeight each = joint_weights[part.first_joint_weight + in_part * part.joint_weights + i];
      if (each.weight == 0) continue;
      const JointMatrix joint = joints[part.first_joint + each.joint];
      sum = {{madd(joint.linear.x, each.weight, sum.linear.x), madd(joint.linear.y, each.weight, sum.linear.y),
              madd(joint.linear.z, each.weight, sum.linear.z)},
             madd(joint.translation, each.weight, sum.translation)};
      is_moved = true;
    }
    return is_moved ? sum : JointMatrix{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, {}};
  }

  static WARPATH_FUNCTION std::uint32_t pack(Vec3 direction) {
    const Vec3 size = abs(direction);
    return size.x + size.y + size.z < infinity ? pack_direction(direction) : 0;
  }
};

}  // namespace warpath
