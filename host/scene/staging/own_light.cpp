#include "host/scene/staging/own_light.h"

#include <numbers>

#include "host/scene/bounds.h"
#include "host/scene/staging/ray_grid.h"
#include "host/scene/transform.h"

namespace warpath {
namespace {

// The radiance that a white surface would reflect, where the brightest lamp has 1 or more. The neutral sky gives 0.5.
constexpr double dim_light = 0.002;
constexpr double bright_light = 0.02;  // more counts no further, so that one bright spot does not decide

constexpr std::size_t grid_side = 16;
constexpr std::size_t lamp_samples = 64;
constexpr std::size_t most_cameras = 8;

bool emits(const Material& material) { return !material.unlit && material.emission != Float3{}; }

struct Emission {
  double mean = 0;     // of the strongest channel
  double covered = 0;  // the share of the texels that are not black
  double least = 0;    // of the strongest channel
};

Emission sample_texels(const Bitmap& bitmap) {
  constexpr std::size_t side = 32;
  constexpr double gamma = 2.2;  // near enough to sRGB for an estimate
  Emission sum{.least = HUGE_VAL};
  const auto add_all = [&]<typename Channel>(const std::vector<Channel>& texels) {
    for (std::size_t i = 0; i < side * side; ++i) {
      const std::size_t x = (2 * (i % side) + 1) * bitmap.width / (2 * side);
      const std::size_t y = (2 * (i / side) + 1) * bitmap.height / (2 * side);
      const Channel* texel = &texels[4 * (y * bitmap.width + x)];
      double value = std::max({texel[0], texel[1], texel[2]});
      if constexpr (std::is_integral_v<Channel>) value = std::pow(value / std::numeric_limits<Channel>::max(), gamma);
      sum = {sum.mean + value, sum.covered + (value > dim_light ? 1 : 0), std::min(sum.least, value)};
    }
  };
  std::visit(add_all, bitmap.texels);
  return {sum.mean / (side * side), sum.covered / (side * side), sum.least};
}

// A map no brighter than white decorates a model. A lamp is even, or brighter.
bool is_lamp(const Material& material, const Emission& emission) {
  const bool is_even = emission.least > emission.mean / 2;
  return emits(material) && (is_even || std::ranges::max(material.emission) > 1 || emission.mean > 1);
}

class LightEstimate {
 public:
  explicit LightEstimate(const Scene& scene) : scene_(scene), copies_(sample_instances(scene)) {
    for (const Material& material : scene.materials) {
      Emission& emission = emissions_.emplace_back();
      if (!emits(material)) continue;
      emission = material.emission_texture ? sample_texels(scene.bitmaps[material.emission_texture->bitmap])
                                           : Emission{1, 1, 1};
      emission.mean *= std::ranges::max(material.emission);
      emission.least *= std::ranges::max(material.emission);
    }
    sample_lamps();
  }

  bool lights_view(const Camera& camera) const {
    const std::vector<SeenPoint> points = cast_ray_grid(scene_, copies_, camera, grid_side, PassedBacks::culled);
    double light = 0;
    double glowing = 0;
    for (const SeenPoint& point : points) {
      light += std::min(light_at(point), bright_light);
      glowing += emissions_[point.material].covered;
    }
    const auto count = static_cast<double>(points.size());
    return light > dim_light * count || glowing > count / 2;
  }

  // Whether it is an open room with a lamp: seen from its middle, most directions meet the front of a lit surface. A
  // closed room would be black from outside, and a sky does not change its inside.
  bool lights_open_room() const {
    if (lamps_.empty()) return false;
    const Double3 middle = bounds_of(scene_).center;
    constexpr double ray_share = 1.0 / (6 * grid_side * grid_side);
    double met = 0;
    double lit = 0;
    for (std::size_t side = 0; side < 6; ++side) {
      Camera camera{.eye = middle, .forward = {}, .up = {}, .fov = 90, .aspect = 1};
      camera.forward[side % 3] = side < 3 ? 1 : -1;
      camera.up[(side + 1) % 3] = 1;
      for (const SeenPoint& point : cast_ray_grid(scene_, copies_, camera, grid_side, PassedBacks::all)) {
        met += ray_share;
        lit += light_at(point) > dim_light ? ray_share : 0;
      }
    }
    return lit > 0.4 && met > 2.0 / 3 && met < 0.97;  // a floor or a backdrop alone covers half
  }

 private:
  struct LampPoint {
    Double3 position, normal;
    bool two_sided;
  };

  // Calls visit(corners, material, radiance x area) for each triangle of a lamp.
  template <typename Visit>
  void for_each_lamp(const Visit& visit) const {
    for (const auto& [instance, weight] : copies_) {
      for (const Primitive& primitive : scene_.meshes[instance->mesh].primitives) {
        const Emission& emission = emissions_[primitive.material];
        if (!is_lamp(scene_.materials[primitive.material], emission)) continue;
        const auto at = [&](std::uint32_t i) { return map_point(instance->to_world, widen(primitive.positions[i])); };
        const bool mirrored = determinant(instance->to_world) < 0;
        for (const auto& [a, b, c] : primitive.triangles) {
          const std::array corners{at(a), at(mirrored ? c : b), at(mirrored ? b : c)};
          const double area = length(cross(corners[1] - corners[0], corners[2] - corners[0])) / 2;
          visit(corners, primitive.material, weight * emission.mean * area);
        }
      }
    }
  }

  // Stratified by power, and spread within a triangle by an irrational step.
  void sample_lamps() {
    double total = 0;
    double brightest = 0;
    for_each_lamp([&](const auto&, std::uint32_t material, double power) {
      total += power;
      brightest = std::max(brightest, emissions_[material].mean);
    });
    if (!std::isnormal(total)) return;
    sample_power_ = total / lamp_samples / std::min(brightest, 1.0);
    double sum = 0;
    for_each_lamp([&](const std::array<Double3, 3>& at, std::uint32_t material, double power) {
      for (sum += power; static_cast<double>(lamps_.size()) + 0.5 < sum / total * lamp_samples;) {
        const auto index = static_cast<double>(lamps_.size() + 1);
        const double along = std::sqrt(std::fmod(index * std::numbers::phi, 1));
        const double across = std::fmod(index * std::numbers::sqrt2, 1);
        lamps_.push_back({at[0] + (at[1] - at[0]) * along + (at[2] - at[1]) * (along * across),
                          unit(cross(at[1] - at[0], at[2] - at[0])), scene_.materials[material].double_sided});
      }
    });
  }

  double light_at(const SeenPoint& point) const {
    double sum = 0;
    for (const LampPoint& lamp : lamps_) {
      const Double3 way = point.position - lamp.position;
      const double leaving = lamp.two_sided ? std::abs(dot(way, lamp.normal)) : dot(way, lamp.normal);
      const double arriving = -dot(way, point.normal);
      if (leaving > 0 && arriving > 0) sum += leaving * arriving / (dot(way, way) * dot(way, way));
    }
    return sum * sample_power_ / std::numbers::pi;
  }

  const Scene& scene_;
  std::vector<SampledInstance> copies_;
  std::vector<Emission> emissions_;  // by material
  std::vector<LampPoint> lamps_;
  double sample_power_ = 0;
};

}  // namespace

bool has_emitters(const Scene& scene) {
  std::vector<bool> shines;
  shines.reserve(scene.meshes.size());
  for (const Mesh& mesh : scene.meshes) {
    shines.push_back(std::ranges::any_of(mesh.primitives, [&](const Primitive& primitive) {
      return !primitive.triangles.empty() && emits(scene.materials[primitive.material]);
    }));
  }
  return std::ranges::any_of(scene.instances, [&](const Instance& instance) { return shines[instance.mesh]; });
}

bool emitters_light_scene(const Scene& scene) {
  if (!has_emitters(scene)) return false;
  const LightEstimate estimate(scene);
  if (scene.cameras.empty()) return estimate.lights_open_room();
  const auto cameras = std::span(scene.cameras).first(std::min(scene.cameras.size(), most_cameras));
  return std::ranges::any_of(cameras, [&](const Camera& camera) { return estimate.lights_view(camera); });
}

}  // namespace warpath
