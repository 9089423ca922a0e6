#include "host/import/fbx/deformers.h"

#include <algorithm>

#include <assimp/mesh.h>

#include "host/import/diagnose.h"
#include "host/import/fbx/quaternions.h"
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

void add_shape(const Object& shape, double weight, double metres_per_unit, ControlPoints& points) {
  if (weight == 0) return;
  points.normal_offsets.resize(points.positions.size());
  const auto add = [&](const char* name, double scale, std::vector<Double3>& sums) {
    for_each_indexed(shape, name, 3, sums.size(), [&](std::size_t point, const double* offset) {
      sums[point] = sums[point] + Double3{offset[0], offset[1], offset[2]} * scale;
    });
  };
  add("Vertices", weight * metres_per_unit, points.positions);
  add("Normals", weight, points.normal_offsets);
}

BlendChannel read_channel(const Object& source, const std::vector<const Object*>& shapes) {
  BlendChannel channel{&source, source.number("DeformPercent", source.record("DeformPercent").field(0).number)};
  const std::vector<double> weights = source.record("FullWeights").array();  // Blender writes one for each vertex
  channel.keys.emplace(0, nullptr);
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    const bool given = weights.size() == shapes.size() && std::isfinite(weights[i]);
    channel.keys.emplace(given ? weights[i] : 100 * static_cast<double>(i + 1) / static_cast<double>(shapes.size()),
                         shapes[i]);
  }
  for (const auto& [percent, shape] : channel.keys) {
    if (shape != nullptr) channel.shapes.push_back(shape);
  }
  return channel;
}

// A joint's map as a stretch, which is blended linearly, followed by a rigid motion, which is a dual quaternion.
struct SplitJoint {
  explicit SplitJoint(const Transform& map) {
    const Double3 x = unit(column(map, 0));
    const Double3 y = unit_across(column(map, 1), x);
    const Double3 z = cross(x, y);
    stretch = transposed(from_columns(x, y, z, {})) * relative_to(column(map, 3), map);
    real = quaternion_of(from_columns(x, y, z, {}));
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
    const Double3 translation = Double3{shift.x, shift.y, shift.z} * (2 / inner(real_, real_));
    return translation_by(translation) * rotation_of(real_) * stretch_.mean();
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

// For each control point, how much of its motion is by dual quaternions. Empty for a linear skin.
std::vector<double> dual_shares(const Object& skin, std::size_t count) {
  if (!has_dual_quaternions(skin)) return {};
  const std::string_view method = skin.record("SkinningType").field(0).text;
  std::vector<double> shares(count, method == "Blend" ? 0 : 1);
  if (method == "Blend") {
    for_each_indexed(skin, "BlendWeights", 1, count, [&](std::size_t point, const double* w) { shares[point] = *w; });
  }
  return shares;
}

}  // namespace

// Assimp makes a mesh for each material, in the order of their first polygons, with a vertex for each corner.
std::vector<std::vector<std::uint32_t>> control_points_of(const std::vector<const aiMesh*>& meshes,
                                                          const Object& geometry, std::size_t count) {
  using Indices = std::vector<std::uint32_t>;
  const std::vector<double> materials =
      meshes.size() > 1 ? geometry.record("Materials").array() : std::vector<double>();
  std::map<double, std::size_t> mesh_of_material;
  std::vector<Indices> points(meshes.size());
  std::size_t polygon = 0;
  for (const double corner : geometry.record("PolygonVertexIndex").array()) {
    const double material = polygon < materials.size() && std::isfinite(materials[polygon]) ? materials[polygon] : 0;
    const std::size_t mesh = mesh_of_material.try_emplace(material, mesh_of_material.size()).first->second;
    const double point = corner < 0 ? -corner - 1 : corner;  // a polygon's last index is complemented
    if (mesh >= meshes.size() || !(point >= 0 && point < static_cast<double>(count))) return {};
    points[mesh].push_back(static_cast<std::uint32_t>(point));
    polygon += corner < 0 ? 1 : 0;
  }
  return std::ranges::equal(points, meshes, {}, &Indices::size, &aiMesh::mNumVertices) ? points
                                                                                       : std::vector<Indices>();
}

std::vector<double> BlendChannel::weights_at(double wanted) const {
  auto upper = std::next(keys.begin());
  while (upper->first < wanted && std::next(upper) != keys.end()) ++upper;
  const auto lower = std::prev(upper);
  const double share = upper->first > lower->first ? (wanted - lower->first) / (upper->first - lower->first) : 1;
  std::vector<double> weights;
  for (auto key = keys.begin(); key != keys.end(); ++key) {
    if (key->second != nullptr)
      weights.push_back(wanted == 0 ? 0 : key == lower ? 1 - share : key == upper ? share : 0);
  }
  return weights;
}

std::vector<BlendChannel> read_channels(const Object& geometry) {
  std::vector<BlendChannel> channels;
  for (const Object* deformer : geometry.sources_of("Deformer", "BlendShape")) {
    for (const Object* channel : deformer->sources_of("Deformer")) {
      if (const auto shapes = channel->sources_of("Geometry", "Shape"); !shapes.empty())
        channels.push_back(read_channel(*channel, shapes));
    }
  }
  return channels;
}

ControlPoints read_shape(const Object& shape, std::size_t count, double metres_per_unit) {
  ControlPoints offsets{std::vector<Double3>(count)};
  add_shape(shape, 1, metres_per_unit, offsets);
  return offsets;
}

ControlPoints read_control_points(const Object& geometry, double metres_per_unit) {
  const std::vector<double> numbers = geometry.record("Vertices").array();
  ControlPoints points;
  for (std::size_t i = 0; i + 2 < numbers.size(); i += 3) {
    points.positions.push_back(Double3{numbers[i], numbers[i + 1], numbers[i + 2]} * metres_per_unit);
  }
  for (const BlendChannel& channel : read_channels(geometry)) {
    const std::vector<double> weights = channel.weights_at(channel.percent);
    for (std::size_t i = 0; i < weights.size(); ++i) add_shape(*channel.shapes[i], weights[i], metres_per_unit, points);
  }
  return points;
}

std::vector<Cluster> read_clusters(const Object& skin, std::size_t count, double metres_per_unit) {
  std::vector<Cluster> clusters;
  for (const Object* source : skin.sources_of("Deformer", "Cluster")) {
    const std::vector<const Object*> bones = source->sources_of("Model");
    const std::vector<double> m = source->record("Transform").array();
    if (bones.empty() || m.size() != 16) continue;
    Cluster& cluster =
        clusters.emplace_back(bones[0], from_columns({m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]},
                                                     Double3{m[12], m[13], m[14]} * metres_per_unit));
    for_each_indexed(*source, "Weights", 1, count,
                     [&](std::size_t point, const double* weight) { cluster.weights.emplace_back(point, *weight); });
  }
  return clusters;
}

bool has_dual_quaternions(const Object& skin) {
  return is_one_of(skin.record("SkinningType").field(0).text, {"DualQuaternion", "Blend"});
}

std::vector<Transform> evaluate_skin(const Object& skin, std::size_t count, const Skeleton& skeleton,
                                     const Transform& unmoved) {
  const std::vector<double> shares = dual_shares(skin, count);
  std::vector<JointBlend> linear(count);
  std::vector<DualQuaternionBlend> dual(shares.size());
  for (const Cluster& cluster : read_clusters(skin, count, skeleton.metres_per_unit)) {
    if (!skeleton.models.contains(cluster.bone)) continue;
    const Transform joint = skeleton.models.at(cluster.bone) * cluster.inverse_bind;
    const SplitJoint split(joint);
    for (const auto& [point, weight] : cluster.weights) {
      linear[point].add(joint, weight);
      if (!dual.empty()) dual[point].add(split, weight);
    }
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
