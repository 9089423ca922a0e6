#include "host/tune/bench/rays.h"

#include <algorithm>

#include "host/compile/filter_table.h"
#include "host/render/frame_setup.h"
#include "host/tune/bench/in_parallel.h"
#include "host/tune/bench/median.h"
#include "megakernel/shade/frame.h"
#include "megakernel/shade/lights.h"

namespace warpath {
namespace {

using Shading = KernelTraits<feature::general, ExactMath, bvh::Node2>;

constexpr std::uint32_t tile = 32;
constexpr float occlusion_share = 0.1F;  // of the median distance to a first hit
constexpr std::uint32_t max_tries = 8;   // for each ray that is wanted

// A round takes this many of the sampler's dimensions.
enum Dimension : std::uint32_t { light_choice, light_point, occlusion_direction, diffuse_direction, dimensions };

template <typename Value, typename Make>
std::vector<Value> tabulate(std::uint32_t count, const Make& make) {
  std::vector<Value> values(count);
  in_parallel(count, [&](std::uint32_t first, std::uint32_t end) {
    for (std::uint32_t index = first; index < end; ++index) values[index] = make(index);
  });
  return values;
}

bvh::Hit closest_hit(const bvh::Tree& tree, const Ray& ray) {
  return bvh::with_node_of(tree.layout,
                           [&]<typename Node>(Node) { return bvh::trace<ExactMath, Node>(tree.view(), ray, false); });
}

Vec3 uniform_direction(Vec2 u) {
  const float radius = ExactMath::sqrt(u.x * (2 - u.x));
  const Vec2 circle = ExactMath::on_circle(u.y);
  return {radius * circle.x, radius * circle.y, 1 - u.x};
}

}  // namespace

CameraJobs CameraJobs::about(std::uint32_t rays, std::uint32_t pixels) {
  if (pixels < 2 * rays) return {(rays + pixels - 1) / pixels * pixels};
  const std::uint32_t stride = pixels / rays;
  return {pixels / (tile * stride) * tile, stride};
}

RayMaker::RayMaker(const CompiledScene& scene, const bvh::Tree& tree, const Settings& settings, CameraJobs jobs)
    : filter_(filter_table(settings.filter)),
      view_(render_view_of(settings)),
      record_(view_record_of(settings, filter_.empty() ? nullptr : filter_.data(), scene)),
      jobs_(jobs),
      order_(JobSlice::of({.pixels = view_.film.pixels}, 0, jobs.count * jobs.stride, view_.width, view_.height)) {
  view_.scene = scene.host_view();
  view_.scene.tree = tree.view();

  first_hits_ = tabulate<FirstHit>(
      jobs.count, [&](std::uint32_t index) { return FirstHit{index, closest_hit(tree, camera_sample(index).ray)}; });
  std::erase_if(first_hits_, [](const FirstHit& first) { return !first.hit.found(); });
  if (first_hits_.empty()) return;

  std::vector<float> distances;
  distances.reserve(first_hits_.size());
  for (const FirstHit& first : first_hits_) distances.push_back(first.hit.distance);
  occlusion_reach_ = occlusion_share * median(std::move(distances));
}

RayMaker::CameraSample RayMaker::camera_sample(std::uint32_t index) const {
  const Job job = order_[index / tile * tile * jobs_.stride + index % tile];
  const std::uint32_t x = view_.left + job.x;
  const std::uint32_t y = view_.top + job.y;
  const Sampler sampler(record_.seed, y * view_.frame_width + x, job.sample);
  return {sampler, camera_ray<ExactMath>(record_.camera, x, y, sampler)};
}

Ray RayMaker::secondary_ray(const FirstHit& first, RayKind kind, std::uint32_t round) const {
  const CameraSample camera = camera_sample(first.camera_ray);
  const Surface surface = surface_at<Shading>(view_.scene, first.hit, camera.ray.origin, camera.ray.direction);
  const Vec3 origin = madd(surface.normal, surface.clearance, surface.position);
  const Frame frame = frame_around<ExactMath>(surface.normal);
  const std::uint32_t base = CameraRecord::lens_dimension + 1 + round * dimensions;

  if (kind != RayKind::shadow) {
    const bool is_diffuse = kind == RayKind::diffuse;
    const Vec2 u = camera.sampler.two(base + (is_diffuse ? diffuse_direction : occlusion_direction));
    return {origin, transposed_times(frame, sample_cosine_hemisphere<ExactMath>(u)),
            is_diffuse ? infinity : occlusion_reach_};
  }
  if (!has_lights_to_sample<Shading>(view_.scene.lights)) {
    return {origin, transposed_times(frame, uniform_direction(camera.sampler.two(base + light_point))), infinity};
  }
  const LightSample light = sample_light<Shading>(view_.scene, surface.position, {origin, surface.normal},
                                                  camera.sampler, base + light_choice);
  const bool contributes = max_component(light.weight) > 0 && dot(light.direction, surface.normal) > 0;
  return contributes ? light.shadow_ray(origin) : Ray{};
}

std::vector<RayRecord> RayMaker::make(RayKind kind) const {
  const std::uint32_t wanted = jobs_.count;
  if (kind == RayKind::camera) {
    return tabulate<RayRecord>(wanted, [&](std::uint32_t index) { return RayRecord{camera_sample(index).ray}; });
  }
  std::vector<RayRecord> rays;
  rays.reserve(wanted);
  const auto hits = static_cast<std::uint32_t>(first_hits_.size());
  for (std::uint32_t tried = 0; hits > 0 && rays.size() < wanted && tried < max_tries * wanted;) {
    const std::uint32_t tries = std::max(wanted - static_cast<std::uint32_t>(rays.size()), (wanted + 15) / 16);
    const auto attempt = [&](std::uint32_t index) {
      return secondary_ray(first_hits_[(tried + index) % hits], kind, (tried + index) / hits);
    };
    for (const Ray& ray : tabulate<Ray>(tries, attempt)) {
      if (ray.limit > 0 && rays.size() < wanted) rays.push_back({ray});
    }
    tried += tries;
  }
  return rays;
}

}  // namespace warpath
