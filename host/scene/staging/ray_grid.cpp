#include "host/scene/staging/ray_grid.h"

#include <algorithm>

#include "host/scene/bounds.h"
#include "host/scene/cameras/calibration.h"
#include "host/scene/transform.h"

namespace warpath {
namespace {

constexpr std::uint64_t most_repeated_triangles = 1 << 22;

// It works in a space where z is the depth, and ray (i, j) passes through x = i and y = j at a depth of 1.
class Rasteriser {
 public:
  Rasteriser(const Camera& camera, std::size_t side)
      : side_(side),
        orthographic_(camera.orthographic_height > 0),
        near_(camera.znear),
        depths_(side * side, camera.zfar),
        points_(side * side) {
    const double height = view_height(camera);
    const double width = height * (camera.aspect > 0 ? camera.aspect : 16.0 / 9);
    const Double3 forward = unit(camera.forward);
    const Double3 right = unit(cross(forward, camera.up)) * (width / side_);
    const Double3 up = unit(cross(right, forward)) * (height / side_);
    const Double3 corner = (right + up) * (-0.5 * (side_ - 1));
    to_world_ = orthographic_ ? from_columns(right, up, forward, camera.eye + corner)
                              : from_columns(right, up, forward + corner, camera.eye);
  }

  void draw(const Primitive& primitive, const Transform& to_world, bool culled) {
    const Transform map = relative_to(column(to_world_, 3), to_world);
    const Transform inverse = transposed(cofactors(to_world_));
    const double scale = 1 / determinant(to_world_);
    const Transform to_grid = inverse * map;
    vertices_.clear();
    for (const Float3& position : primitive.positions) vertices_.push_back(map_point(to_grid, widen(position)) * scale);
    const bool mirrored = determinant(to_world) < 0;
    for (const auto& [a, b, c] : primitive.triangles) {
      draw({vertices_[a], vertices_[mirrored ? c : b], vertices_[mirrored ? b : c]}, primitive.material, culled);
    }
  }

  std::vector<SeenPoint> points() const {
    std::vector<SeenPoint> found;
    std::ranges::copy_if(points_, std::back_inserter(found), [](const SeenPoint& p) { return p.normal != Double3{}; });
    return found;
  }

 private:
  using Corners = std::array<Double3, 3>;

  // The first ray that the triangle may meet along an axis, and one past the last.
  std::pair<std::size_t, std::size_t> span_of(const Corners& at, std::size_t axis) const {
    if (!orthographic_ && std::min({at[0][2], at[1][2], at[2][2]}) <= 0) {
      const auto is_before = [&](const Double3& p) { return p[axis] < 0; };
      const auto is_after = [&](const Double3& p) { return p[axis] > side_ * p[2]; };
      return {0, std::ranges::all_of(at, is_before) || std::ranges::all_of(at, is_after) ? 0 : side_};
    }
    const auto place = [&](const Double3& p) { return orthographic_ ? p[axis] : p[axis] / p[2]; };
    const auto index = [&](double x) { return x < 0 ? 0 : x < side_ ? static_cast<std::size_t>(x) + 1 : side_; };
    const auto [low, high] = std::minmax({place(at[0]), place(at[1]), place(at[2])});
    return {index(low - 1e-9), index(high)};
  }

  void draw(const Corners& at, std::uint32_t material, bool culled) {
    if (!(std::max({at[0][2], at[1][2], at[2][2]}) > 0)) return;
    const auto [left, right] = span_of(at, 0);
    if (left == right) return;
    const auto [bottom, top] = span_of(at, 1);
    for (std::size_t y = bottom; y < top; ++y) {
      for (std::size_t x = left; x < right; ++x) {
        const Double3 pixel{static_cast<double>(x), static_cast<double>(y), 0};
        const Double3 origin = orthographic_ ? pixel : Double3{};
        const Double3 direction = pixel - origin + Double3{0, 0, 1};
        const double depth = distance_to_triangle(at[0] - origin, at[1] - origin, at[2] - origin, direction);
        const std::size_t ray = y * side_ + x;
        if (!(depth > near_ && depth < depths_[ray])) continue;
        const Double3 normal = unit(cross(map_vector(to_world_, at[1] - at[0]), map_vector(to_world_, at[2] - at[0])));
        const bool is_back = dot(normal, map_vector(to_world_, direction)) > 0;
        if (is_back && culled) continue;
        depths_[ray] = depth;
        points_[ray] = {map_point(to_world_, origin + direction * depth), normal * (is_back ? -1 : 1), material,
                        is_back};
      }
    }
  }

  std::size_t side_;
  bool orthographic_;
  double near_;
  Transform to_world_;
  std::vector<Double3> vertices_;
  std::vector<double> depths_;
  std::vector<SeenPoint> points_;
};

}  // namespace

std::vector<SampledInstance> sample_instances(const Scene& scene) {
  std::vector<std::uint64_t> triangles(scene.meshes.size());
  for (std::size_t mesh = 0; mesh < triangles.size(); ++mesh) {
    for (const Primitive& primitive : scene.meshes[mesh].primitives) triangles[mesh] += primitive.triangles.size();
  }
  std::uint64_t placed = 0;
  for (const Instance& instance : scene.instances) placed += triangles[instance.mesh];
  const std::uint64_t stride = placed / most_repeated_triangles + 1;

  std::vector<std::uint64_t> uses(scene.meshes.size());
  std::vector<std::size_t> last(scene.meshes.size());  // in `sampled`
  std::vector<SampledInstance> sampled;
  for (const Instance& instance : scene.instances) {
    if (uses[instance.mesh]++ % stride == 0) {
      last[instance.mesh] = sampled.size();
      sampled.push_back({&instance, 0});
    }
    sampled[last[instance.mesh]].weight += 1;
  }
  return sampled;
}

std::vector<SeenPoint> cast_ray_grid(const Scene& scene, std::span<const SampledInstance> instances,
                                     const Camera& camera, std::size_t side, PassedBacks passed) {
  Rasteriser rasteriser(camera, side);
  for (const auto& [instance, weight] : instances) {
    for (const Primitive& primitive : scene.meshes[instance->mesh].primitives) {
      const bool culled = passed == PassedBacks::culled && scene.materials[primitive.material].cull_back_faces;
      rasteriser.draw(primitive, instance->to_world, culled || passed == PassedBacks::all);
    }
  }
  return rasteriser.points();
}

bool sees_culled_faces(const Scene& scene, const Settings& view) {
  if (std::ranges::none_of(scene.materials, &Material::cull_back_faces)) return false;
  if (view.camera.intrinsics) return true;  // the grid covers only a centred frame
  Camera camera = view.camera;
  camera.aspect = static_cast<double>(view.width) / view.height;
  const auto is_culled = [&](const SeenPoint& p) { return p.is_back && scene.materials[p.material].cull_back_faces; };
  return std::ranges::any_of(cast_ray_grid(scene, sample_instances(scene), camera, 128, PassedBacks::none), is_culled);
}

}  // namespace warpath
