// Tracing a pilot's paths, which only serve to learn from. They take the same step() as a render's, one thread each.
#pragma once

#include <warpath/device.h>

#include "host/backend/pilot_sums.h"
#include "megakernel/path/hit_filter.h"
#include "megakernel/path/step.h"

namespace warpath {

struct PilotView {
  std::uint32_t view;
  float scale;  // the reciprocal of its mean radiance
};

struct PilotPath {
  static constexpr std::uint32_t max_points = 4;
  static constexpr std::uint32_t tiles_a_side = 8;

  float radiance;              // without the light that the camera sees directly
  std::uint8_t vertices, lit;  // the second counts those that found a light at once
  std::uint8_t rays;
  std::uint8_t tile : 7;         // of the frame
  std::uint8_t is_enclosed : 1;  // its first bounce ray hit a surface
};

struct PilotPoint {
  Vec3 position;
  std::uint32_t facing;
};

// All pointers are to the device's memory, and `paths`, `points` and `sums` may be null. Each two paths share
// their camera ray, so their difference measures the noise.
struct PilotTask {
  static constexpr std::uint32_t max_bounces = 8;

  RenderView render;  // of a film with one pixel a view
  TreeLayout layout;
  std::uint32_t frame_height;
  const PilotView* views;
  std::uint32_t view_count;
  std::uint32_t paths_a_view;  // even
  std::uint32_t first_sample;  // above any of a render's

  PilotPath* paths;    // [view][path]
  PilotPoint* points;  // max_points for each of those
  CellSums* sums;      // from Guide::cells[first_cell] on
  std::uint32_t first_cell;

  WARPATH_FUNCTION std::uint32_t count() const { return view_count * paths_a_view; }

  template <typename Math>
  WARPATH_FUNCTION void run(std::uint32_t index) const {
    constexpr Features features = feature::general | feature::guiding | feature::edge_tint | feature::sphere_lights;
    using Kernel = KernelTraits<features & ~feature::layers, Math, bvh::Node4>;
    const PilotView view = views[index / paths_a_view];
    const std::uint32_t own = index % paths_a_view;
    const SeedKey seed = render.views[view.view].seed;
    const Vec2 place = Sampler(seed, 0, first_sample + (own & ~1U)).two(wavelength_dimension);
    const auto pixel = [](float at, std::uint32_t size) {
      return min(static_cast<std::uint32_t>(at * static_cast<float>(size)), size - 1);
    };
    Path path = begin_path<Kernel>(
        render, {pixel(place.x, render.frame_width), pixel(place.y, frame_height), first_sample + own / 2, view.view});
    path.slot = view.view;
    path.sampler = Sampler(seed, first_sample / 2 + own, first_sample);
    PilotPath traced = trace_path<Kernel>(path, view.scale, index);
    constexpr std::uint32_t side = PilotPath::tiles_a_side;
    traced.tile = pixel(place.y, side) * side + pixel(place.x, side);
    if (paths != nullptr) paths[index] = traced;
  }

 private:
  // What step() shows of one vertex.
  struct Observed {
    bool is_vertex = false;
    PilotPoint point{};
    Vec3 normal{};
    std::uint32_t cell = 0;
    LightSample light;
    float diffuse_share = 0, guided_share = 0;
  };

  struct Observer : InRegisters {
    static constexpr bool observes = true;
    Observed& seen;

    WARPATH_FUNCTION void observe_vertex(Vec3 position, Vec3 normal, std::uint32_t facing, std::uint32_t cell) const {
      seen = {true, {position, facing}, normal, cell};
    }
    WARPATH_FUNCTION void observe_light(const LightSample& light) const { seen.light = light; }
    WARPATH_FUNCTION void observe_bounce(float diffuse_share, float guided_share) const {
      seen.diffuse_share = diffuse_share;
      seen.guided_share = guided_share;
    }
  };

  // Its light is known when the path has ended.
  struct Bounce {
    std::uint32_t cell;
    Vec3 direction;
    float pdf, diffuse_share, guided_share;
    float throughput, radiance;  // before it
  };

  template <typename Math>
  WARPATH_FUNCTION bvh::Hit trace(Path& path, const Ray& ray, bool shadow) const {
    using Kernel = KernelTraits<feature::general, Math, bvh::Node4>;
    const auto own_path = [&] { return path; };
    const auto own_ray = [&] { return ray; };
    const auto store_light = [&](const Path& changed) { path.unshadowed = changed.unshadowed; };
    const auto inlined = hit_filter<Kernel>(render.scene, shadow, own_path, own_ray, store_light);
    const auto filter = [&](bvh::Candidate& candidate) { return call_outlined(inlined, candidate); };
    const bvh::View& tree = render.scene.tree;
    if (layout == TreeLayout::bvh2) return bvh::trace<Math, bvh::Node2>(tree, ray, shadow, filter);
    if (layout == TreeLayout::bvh4) return bvh::trace<Math, bvh::Node4>(tree, ray, shadow, filter);
    return bvh::trace<Math, bvh::Node8>(tree, ray, shadow, filter);
  }

  // The filter is long, so the three layouts share one copy.
  template <typename Filter>
  static WARPATH_CALLED_FUNCTION bool call_outlined(const Filter& filter, bvh::Candidate& candidate) {
    return filter(candidate);
  }

  template <typename Kernel>
  WARPATH_FUNCTION PilotPath trace_path(Path& path, float scale, std::uint32_t number) const {
    using Math = typename Kernel::Math;
    Bounce bounces[max_bounces];
    std::uint32_t bounce_count = 0;
    PilotPath summary{};
    float seen_directly = 0;
    Observed seen;
    float throughput = 1;
    for (Requests requests{.bounce = true}; requests.shadow || requests.bounce; ++summary.rays) {
      const bvh::Hit hit = trace<Math>(path, requests.shadow ? requests.shadow_ray : path.ray(), requests.shadow);
      const float before = mean(path.radiance);
      if (requests.shadow) {
        add_direct_light(path, hit.found());
        if (sums != nullptr && !hit.found()) learn_light<Kernel>(seen, scale);
        requests.shadow = false;
      } else {
        if (sums != nullptr && seen.diffuse_share > 0 && bounce_count < max_bounces) {
          bounces[bounce_count++] = {seen.cell,         path.direction, path.pdf, seen.diffuse_share,
                                     seen.guided_share, throughput,     before};
        }
        if (path.bounces == 1) summary.is_enclosed = hit.found();
        const bool is_camera_ray = path.bounces == 0;
        throughput = mean(path.throughput);
        seen = {};
        requests = step<Kernel>(render, path, hit, Observer{{}, seen});
        if (is_camera_ray) seen_directly = mean(path.radiance);
        if (points != nullptr && seen.is_vertex && summary.vertices < PilotPath::max_points)
          points[number * PilotPath::max_points + summary.vertices] = seen.point;
        summary.vertices += seen.is_vertex ? 1 : 0;
      }
      summary.lit += mean(path.radiance) > max(before, seen_directly) ? 1 : 0;
    }
    const float radiance = mean(path.radiance) < infinity ? mean(path.radiance) : 0;
    for (std::uint32_t at = 0; at < bounce_count; ++at) learn_bounce<Math>(bounces[at], radiance, scale);
    summary.radiance = max(radiance - seen_directly, 0.0F);
    return summary;
  }

  // From a light sample that was not blocked, as if the surface were white. Where the sky's two ways of sampling
  // overlap, each is credited with its part of the pdf.
  template <typename Kernel>
  WARPATH_FUNCTION void learn_light(const Observed& seen, float scale) const {
    using Math = typename Kernel::Math;
    const LightSample& light = seen.light;
    const GuideCell& cell = render.guide.cells[seen.cell];
    CellSums& own = sums[seen.cell - first_cell];
    const float cosine = dot(seen.normal, seen.normal) > 0 ? fabsf(dot(seen.normal, light.direction)) : 0.5F;
    const float moment = square(mean(light.weight) * cosine * inverse_pi * scale);
    if (light.group > light_group::sky_table) return own.groups[light.group].add(moment * cell.groups.pmf(light.group));
    const DirectionBin bin = DirectionBin::of<Math>(light.direction);
    const float pmf = cell.groups.pmf(light_group::sky_table) * bin.pmf(cell.sky);
    const float by_table = min(Math::divide(pmf * bin.density, light.pdf), 1.0F);
    own.sky.bins[bin.row][bin.column].add(moment * by_table * pmf);
    own.groups[light_group::sky_map].add(moment * (1 - by_table) * cell.groups.pmf(light_group::sky_map));
  }

  template <typename Math>
  WARPATH_FUNCTION void learn_bounce(const Bounce& bounce, float radiance, float scale) const {
    const float found = Math::divide(radiance - bounce.radiance, bounce.throughput) * scale;
    if (!(found > 0)) return;
    CellSums& own = sums[bounce.cell - first_cell];
    const DirectionBin bin = DirectionBin::of<Math>(bounce.direction);
    const bool is_delta = bounce.pdf == 0;
    const float bsdf_pdf = is_delta ? 1 : bounce.pdf;
    const float table_pdf = is_delta ? 0 : bin.pmf(render.guide.cells[bounce.cell].bounces) * bin.density;
    const float moment = square(found) * mix(bsdf_pdf, table_pdf, bounce.guided_share);
    for (int index = 0; index < CellSums::shares; ++index)
      own.moments[index].add(
          Math::divide(moment, mix(bsdf_pdf, table_pdf, CellSums::share(index) * bounce.diffuse_share)));
    if (!is_delta) own.bounces.bins[bin.row][bin.column].add(found);
  }
};

// For cudaLaunchKernel(), with one PilotTask as its argument and a thread for each path.
inline constexpr int pilot_block = 128;
const void* pilot_kernel_address(bool exact);

void trace_pilot_on_cpu(const PilotTask& task);

}  // namespace warpath
