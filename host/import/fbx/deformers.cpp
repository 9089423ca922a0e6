#include "host/import/fbx/deformers.h"

#include <algorithm>

#include <assimp/types.h>

#include "host/import/vertices.h"
#include "host/scene/transform.h"

namespace warpath::import::fbx {
namespace {

// Calls visit(control point, its first value) for each of the object's `Indexes` that is valid and has values.
template <typename Visit>
void for_each_indexed(const Object& object, const char* name, std::size_t width, std::size_t count,
                      const Visit& visit) {
  const std::vector<double> indices = object.record("Indexes").array();
  const std::vector<double> values = object.record(name).array();
  for (std::size_t i = 0; i < std::min(indices.size(), values.size() / width); ++i) {
    if (indices[i] >= 0 && indices[i] < static_cast<double>(count)) {
      visit(static_cast<std::size_t>(indices[i]), &values[i * width]);
    }
  }
}

void add_shape(const Object* shape, double weight, double metres_per_unit, ControlPoints& points) {
  if (shape == nullptr || weight == 0) return;
  points.normal_offsets.resize(points.positions.size());
  const auto add = [&](const char* name, double scale, std::vector<Double3>& sums) {
    for_each_indexed(*shape, name, 3, sums.size(), [&](std::size_t point, const double* offset) {
      sums[point] = sums[point] + Double3{offset[0], offset[1], offset[2]} * scale;
    });
  };
  add("Vertices", weight * metres_per_unit, points.positions);
  add("Normals", weight, points.normal_offsets);
}

// A channel's shapes are keys at their `FullWeights`, with the undeformed mesh at 0. Its percentage interpolates
// between two neighbours, or extrapolates from the two at an end.
void add_channel(const Object& channel, double metres_per_unit, ControlPoints& points) {
  const double percent = channel.number("DeformPercent", channel.record("DeformPercent").field(0).number);
  const std::vector<const Object*> shapes = channel.sources_of("Geometry", "Shape");
  if (percent == 0 || shapes.empty()) return;
  const std::vector<double> weights = channel.record("FullWeights").array();  // Blender writes one for each vertex
  std::multimap<double, const Object*> keys{{0, nullptr}};
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    const bool given = weights.size() == shapes.size() && std::isfinite(weights[i]);
    keys.emplace(given ? weights[i] : 100 * static_cast<double>(i + 1) / static_cast<double>(shapes.size()), shapes[i]);
  }
  auto upper = std::next(keys.begin());
  while (upper->first < percent && std::next(upper) != keys.end()) ++upper;
  const auto lower = std::prev(upper);
  const double share = upper->first > lower->first ? (percent - lower->first) / (upper->first - lower->first) : 1;
  add_shape(lower->second, 1 - share, metres_per_unit, points);
  add_shape(upper->second, share, metres_per_unit, points);
}

using Quaternion = aiQuaterniont<double>;

// A joint's map as a stretch, which is blended linearly, followed by a rigid motion, which is a dual quaternion.
struct SplitJoint {
  explicit SplitJoint(const Transform& map) {
    const Double3 x = unit(column(map, 0));
    const Double3 y = unit_across(column(map, 1), x);
    const Double3 z = cross(x, y);
    stretch = transposed(from_columns(x, y, z, {})) * relative_to(column(map, 3), map);
    real = Quaternion(aiMatrix3x3t<double>(x[0], y[0], z[0], x[1], y[1], z[1], x[2], y[2], z[2]));
    const Double3 half = column(map, 3) * 0.5;
    dual = Quaternion(0, half[0], half[1], half[2]) * real;
  }

  Transform stretch;
  Quaternion real, dual;
};

// Kavan et al., "Geometric Skinning with Approximate Dual Quaternion Blending", 2008.
class DualQuaternionBlend {
 public:
  void add(const SplitJoint& joint, double weight) {
    stretch_.add(joint.stretch, weight);
    const double signed_weight = inner(real_, joint.real) < 0 ? -weight : weight;
    accumulate(real_, joint.real, signed_weight);
    accumulate(dual_, joint.dual, signed_weight);
  }

  Transform mean() const {
    const Quaternion shift = dual_ * Quaternion(real_).Conjugate();
    const aiMatrix3x3t<double> m = Quaternion(real_).Normalize().GetMatrix();
    const Double3 translation = Double3{shift.x, shift.y, shift.z} * (2 / inner(real_, real_));
    return from_columns({m.a1, m.b1, m.c1}, {m.a2, m.b2, m.c2}, {m.a3, m.b3, m.c3}, translation) * stretch_.mean();
  }

 private:
  static double inner(const Quaternion& a, const Quaternion& b) {
    return a.w * b.w + a.x * b.x + a.y * b.y + a.z * b.z;
  }

  static void accumulate(Quaternion& sum, const Quaternion& q, double weight) {
    sum = {sum.w + weight * q.w, sum.x + weight * q.x, sum.y + weight * q.y, sum.z + weight * q.z};
  }

  JointBlend stretch_;
  Quaternion real_{0, 0, 0, 0};
  Quaternion dual_{0, 0, 0, 0};
};

// A cluster's `Transform` leads from the model's space to its bone's, as they were when the skin was bound.
std::optional<Transform> joint_of(const Object& cluster, const Skeleton& skeleton) {
  const std::vector<const Object*> bones = cluster.sources_of("Model");
  const std::vector<double> m = cluster.record("Transform").array();
  if (bones.empty() || !skeleton.models.contains(bones[0]) || m.size() != 16) return std::nullopt;
  return skeleton.models.at(bones[0]) * from_columns({m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]},
                                                     Double3{m[12], m[13], m[14]} * skeleton.metres_per_unit);
}

// For each control point, how much of its motion is by dual quaternions. Empty for a linear skin.
std::vector<double> dual_shares(const Object& skin, std::size_t count) {
  const std::string_view method = skin.record("SkinningType").field(0).text;
  if (method != "DualQuaternion" && method != "Blend") return {};
  std::vector<double> shares(count, method == "Blend" ? 0 : 1);
  if (method == "Blend") {
    for_each_indexed(skin, "BlendWeights", 1, count, [&](std::size_t point, const double* w) { shares[point] = *w; });
  }
  return shares;
}

}  // namespace

ControlPoints read_control_points(const Object& geometry, double metres_per_unit) {
  const std::vector<double> numbers = geometry.record("Vertices").array();
  ControlPoints points;
  for (std::size_t i = 0; i + 2 < numbers.size(); i += 3) {
    points.positions.push_back(Double3{numbers[i], numbers[i + 1], numbers[i + 2]} * metres_per_unit);
  }
  for (const Object* deformer : geometry.sources_of("Deformer", "BlendShape")) {
    for (const Object* channel : deformer->sources_of("Deformer")) add_channel(*channel, metres_per_unit, points);
  }
  return points;
}

std::vector<Transform> evaluate_skin(const Object& skin, std::size_t count, const Skeleton& skeleton,
                                     const Transform& unmoved) {
  const std::vector<double> shares = dual_shares(skin, count);
  std::vector<JointBlend> linear(count);
  std::vector<DualQuaternionBlend> dual(shares.size());
  for (const Object* cluster : skin.sources_of("Deformer", "Cluster")) {
    const std::optional<Transform> joint = joint_of(*cluster, skeleton);
    if (!joint) continue;
    const SplitJoint split(*joint);
    for_each_indexed(*cluster, "Weights", 1, count, [&](std::size_t point, const double* weight) {
      linear[point].add(*joint, *weight);
      if (!dual.empty()) dual[point].add(split, *weight);
    });
  }
  std::vector<Transform> maps(count, unmoved);
  for (std::size_t point = 0; point < count; ++point) {
    if (linear[point].is_empty()) continue;
    maps[point] = linear[point].mean();
    if (shares.empty() || shares[point] == 0) continue;
    JointBlend mix;
    mix.add(maps[point], 1 - shares[point]);
    mix.add(dual[point].mean(), shares[point]);
    maps[point] = mix.mean();
  }
  return maps;
}

}  // namespace warpath::import::fbx
