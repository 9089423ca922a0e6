#include "host/scene/staging/clipping.h"

#include <algorithm>

#include <fmt/format.h>

#include "host/scene/bounds.h"
#include "host/scene/cameras/calibration.h"
#include "host/scene/transform.h"

namespace warpath {
namespace {

constexpr double filter_radius = 2;  // of the widest pixel filter, in pixels

// The points at which it is positive.
struct HalfSpace {
  Double3 normal;
  double offset;

  double at(const Double3& point) const { return dot(normal, point) + offset; }
};

using Region = std::array<HalfSpace, 6>;

// All that a view's rays can reach between two depths, measured from the eye. A lens widens it.
Region frustum_of(const Settings& view, double near, double far) {
  const Camera& camera = view.camera;
  const Double3 forward = unit(camera.forward);
  const Double3 right = unit(cross(forward, camera.up));
  const bool orthographic = camera.orthographic_height > 0;
  const double seen = view_height(camera);
  const double spread = view.aperture > 0 ? view.aperture / view.focus_distance : 0;
  const auto side = [&](const Double3& outwards, double pixels) {
    const double half = seen * (pixels / 2 + filter_radius) / view.height;
    return HalfSpace{forward * (spread + (orthographic ? 0 : half)) - outwards,
                     view.aperture + (orthographic ? half : 0)};
  };
  const Double3 up = cross(right, forward);
  return {HalfSpace{forward, -near},    HalfSpace{forward * -1, far}, side(right, view.width),
          side(right * -1, view.width), side(up, view.height),        side(up * -1, view.height)};
}

bool is_outside(std::span<const Double3> points, const Region& region) {
  return std::ranges::any_of(region, [&](const HalfSpace& half) {
    return std::ranges::none_of(points, [&](const Double3& point) { return half.at(point) > 0; });
  });
}

// Clips the triangle to the region (Sutherland and Hodgman 1974).
bool overlaps(const std::array<Double3, 3>& triangle, const Region& region) {
  if (is_outside(triangle, region)) return false;
  std::vector<Double3> polygon(triangle.begin(), triangle.end());
  for (const HalfSpace& half : region) {
    std::vector<Double3> clipped;
    for (std::size_t i = 0; i < polygon.size(); ++i) {
      const Double3& from = polygon[i];
      const Double3& to = polygon[(i + 1) % polygon.size()];
      const double start = half.at(from);
      const double end = half.at(to);
      if (start > 0) clipped.push_back(from);
      if ((start > 0) != (end > 0)) clipped.push_back(from + (to - from) * (start / (start - end)));
    }
    polygon = std::move(clipped);
  }
  return !polygon.empty();
}

class RegionTest {
 public:
  RegionTest(const Scene& scene, std::span<const Instance> instances)
      : scene_(scene), instances_(instances), boxes_(scene.meshes.size()) {
    for (std::size_t mesh = 0; mesh < boxes_.size(); ++mesh) {
      for (const Primitive& primitive : scene.meshes[mesh].primitives) {
        Extent& box = boxes_[mesh].emplace_back();
        for (const Float3& position : primitive.positions) box.grow(widen(position));
      }
    }
  }

  bool finds_triangle(const Settings& view, double near, double far) const {
    const Region frustum = frustum_of(view, near, far);
    return std::ranges::any_of(instances_, [&](const Instance& instance) {
      const Transform map = relative_to(view.camera.eye, instance.to_world);
      Region local = frustum;
      for (HalfSpace& half : local) half = {map_vector(transposed(map), half.normal), half.at(column(map, 3))};
      return finds_triangle(instance.mesh, local);
    });
  }

 private:
  bool finds_triangle(std::size_t mesh, const Region& region) const {
    for (std::size_t i = 0; i < boxes_[mesh].size(); ++i) {
      if (is_outside(boxes_[mesh][i].corners(), region)) continue;
      const Primitive& primitive = scene_.meshes[mesh].primitives[i];
      const auto at = [&](std::uint32_t vertex) { return widen(primitive.positions[vertex]); };
      for (const auto& [a, b, c] : primitive.triangles) {
        if (overlaps({at(a), at(b), at(c)}, region)) return true;
      }
    }
    return false;
  }

  const Scene& scene_;
  std::span<const Instance> instances_;
  std::vector<std::vector<Extent>> boxes_;  // by mesh and primitive
};

}  // namespace

void keep_effective_planes(Scene& scene, std::span<TourView> views, bool has_ground) {
  std::optional<RegionTest> test;
  std::optional<double> near;
  std::optional<double> far;
  for (TourView& view : views) {
    Camera& camera = view.settings.camera;
    // The test knows only centred frames, so a calibrated camera keeps its planes.
    if (camera.intrinsics || (camera.znear == 0 && std::isinf(camera.zfar))) continue;
    if (!test) test.emplace(scene, std::span(scene.instances).first(scene.instances.size() - (has_ground ? 1 : 0)));
    if (camera.znear > 0 && test->finds_triangle(view.settings, 0, camera.znear)) {
      near = near.value_or(camera.znear);
    } else {
      camera.znear = 0;
    }
    if (std::isfinite(camera.zfar) && test->finds_triangle(view.settings, camera.zfar, HUGE_VAL)) {
      far = far.value_or(camera.zfar);
    } else {
      camera.zfar = Camera{}.zfar;
    }
  }
  for (const auto& [name, distance] : {std::pair{"near", near}, std::pair{"far", far}}) {
    if (!distance) continue;
    scene.warnings.push_back(
        fmt::format("the camera's {} clipping plane, at {:g}, hides geometry; a view placed with `Staging::eye` or "
                    "`Staging::target` has no clipping planes",
                    name, *distance));
  }
}

void remove_planes(Camera& camera) {
  camera.znear = Camera{}.znear;
  camera.zfar = Camera{}.zfar;
}

}  // namespace warpath
