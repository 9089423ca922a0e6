#include "host/render/guiding/pilot.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include <nvtx3/nvtx3.hpp>

#include "host/backend/device_vector.h"
#include "host/backend/guide_build_task.h"
#include "host/render/guiding/cells.h"
#include "host/render/guiding/judgement.h"
#include "host/render/guiding/light_groups.h"
#include "host/system/require.h"

namespace warpath {
namespace {

// No earlier sample is guided, so a render of no more than these pays nothing.
constexpr std::uint32_t earliest_sample = 16;

// A small frame is guided only after this many samples in all, of which the pilot's paths are under a twentieth.
constexpr std::uint64_t samples_before_guide = 3500000;
constexpr std::uint64_t samples_before_guide_if_rarely_lit = 80000;

// For each view. Eight times as many in the passes lower the error by only a few percent.
constexpr std::uint32_t probe_paths = 1U << 10;
constexpr std::array<std::uint32_t, 3> pass_paths{1U << 15, 1U << 15, 1U << 16};
constexpr std::uint32_t unguided_paths = 1U << 15;

constexpr double vertices_a_cell = 2500;

// Views are trained together until they have this many cells, which bounds the memory for their sums.
constexpr std::uint32_t cells_at_once = 8192;
constexpr std::uint32_t probed_views_at_once = 512;

struct Learner {
  PilotView pilot;
  std::uint32_t first_sample;
  ViewCells cells;
};

class Pilot {
 public:
  Pilot(const ResidentScene& scene, const RenderView& render, std::span<const Settings> views)
      : device_(scene.device()),
        views_(views),
        is_forced_(views[0].sampling.guiding == Guiding::on),
        pixels_(std::uint64_t{views[0].width} * views[0].height),
        groups_(light_groups_of(scene.compiled())),
        task_{.render = render, .layout = scene.tree()->layout, .frame_height = views[0].height} {
    RenderView& own = task_.render;
    own.scene = scene.view();
    own.scene.version_1 = render.scene.version_1;
    own.film = {.pixels = static_cast<std::uint32_t>(views.size())};
    own.left = own.top = 0;
    own.width = own.height = 1;
    own.max_bounces = std::min(own.max_bounces, PilotTask::max_bounces);
    own.guide = {};
  }

  LearnedGuide learn(std::uint64_t end_sample) {
    LearnedGuide learned{.first_samples = std::vector(views_.size(), Guide::never)};
    std::vector<Learner> learners;
    for (std::uint32_t first = 0; first < views_.size(); first += probed_views_at_once)
      std::ranges::move(probe(first, end_sample, learned.put_off_until), std::back_inserter(learners));
    if (learners.empty()) return learned;

    std::vector<GuideGrid> grids(views_.size(), {.first_sample = Guide::never});
    std::vector<std::uint32_t> slots;
    std::uint32_t cell_count = 0;
    for (Learner& learner : learners) {
      GuideGrid& grid = learner.cells.grid;
      grid.first_slot = static_cast<std::uint32_t>(slots.size());
      grid.first_cell = std::exchange(cell_count, cell_count + learner.cells.count);
      grids[learner.pilot.view] = grid;
      slots.insert(slots.end(), learner.cells.slots.begin(), learner.cells.slots.end());
    }
    require(
        cell_count <= Guide::max_cells && device_.has_room(cell_count * sizeof(GuideCell) +
                                                           std::min(cell_count, 2 * cells_at_once) * sizeof(CellSums)),
        "the guide does not fit in memory; render fewer views at a time, or use `Sampling::guiding` off");
    std::vector<Allocation> memory;
    for (Allocation part :
         {copy_to(device_, grids), copy_to(device_, slots), device_.allocate(cell_count * sizeof(GuideCell)),
          copy_to(device_, std::vector{groups_.cut})})
      memory.push_back(std::move(part));
    guide_ = {static_cast<GuideGrid*>(memory[0].get()), static_cast<std::uint32_t*>(memory[1].get()),
              static_cast<GuideCell*>(memory[2].get()), static_cast<LightCut*>(memory[3].get()), views_.size() == 1};

    for (std::span<Learner> rest = learners; !rest.empty();) {
      const auto fits = [&](const Learner& learner) {
        return learner.cells.grid.first_cell < rest[0].cells.grid.first_cell + cells_at_once;
      };
      const auto count = static_cast<std::size_t>(std::ranges::count_if(rest, fits));
      train(rest.first(count));
      rest = rest.subspan(count);
    }
    for (const Learner& learner : learners) {
      const std::uint32_t view = learner.pilot.view;
      grids[view].first_sample = learned.first_samples[view] = learner.first_sample;
    }
    if (std::ranges::min(learned.first_samples) == Guide::never) return learned;
    device_.copy(memory[0].get(), grids.data(), std::span(grids).size_bytes());
    learned.guide = guide_;
    learned.allocations = std::move(memory);
    return learned;
  }

 private:
  template <typename Value>
  std::vector<Value> copy_from(const Value* values, std::size_t count) {
    std::vector<Value> copied(count);
    device_.copy(copied.data(), values, count * sizeof(Value));
    return copied;
  }

  // Each pass has samples of its own.
  PilotTask task_for(const Allocation& pilots, std::size_t count, std::uint32_t pass, std::uint32_t paths) const {
    PilotTask task = task_;
    task.views = static_cast<const PilotView*>(pilots.get());
    task.view_count = static_cast<std::uint32_t>(count);
    task.paths_a_view = paths;
    task.first_sample = 0x80000000U + (pass << 26);
    return task;
  }

  // Probes some views from `first_view` on. Returns those that are worth learning for, with their cells.
  std::vector<Learner> probe(std::uint32_t first_view, std::uint64_t end_sample, std::uint64_t& put_off_until) {
    constexpr std::size_t points_a_view = std::size_t{probe_paths} * PilotPath::max_points;
    std::vector<PilotView> pilots(std::min<std::size_t>(views_.size() - first_view, probed_views_at_once));
    for (std::uint32_t view = 0; view < pilots.size(); ++view) pilots[view] = {first_view + view, 1};
    const Allocation listed = copy_to(device_, pilots);
    const Allocation reports = device_.allocate(pilots.size() * probe_paths * sizeof(PilotPath));
    const Allocation points = device_.allocate(pilots.size() * points_a_view * sizeof(PilotPoint));
    PilotTask task = task_for(listed, pilots.size(), 0, probe_paths);
    task.paths = static_cast<PilotPath*>(reports.get());
    task.points = static_cast<PilotPoint*>(points.get());
    device_.trace_pilot(task);

    const std::vector<PilotPath> all = copy_from(task.paths, pilots.size() * probe_paths);
    std::vector<Learner> learners;
    for (std::uint32_t view = 0; view < pilots.size(); ++view) {
      const auto own = std::span(all).subspan(std::size_t{view} * probe_paths, probe_paths);
      const Probe found = probe_of(own);
      if (!is_forced_ && !found.may_gain) continue;
      const std::uint64_t before = found.is_rarely_lit ? samples_before_guide_if_rarely_lit : samples_before_guide;
      const auto late = static_cast<std::uint32_t>(std::bit_ceil(before / pixels_));
      const std::uint32_t first = is_forced_ ? earliest_sample : std::max(late, earliest_sample);
      if (first >= end_sample) {
        put_off_until = std::min<std::uint64_t>(put_off_until, first);
        continue;
      }
      const std::vector<PilotPoint> written = copy_from(task.points + view * points_a_view, points_a_view);
      std::vector<PilotPoint> vertices;
      for (std::size_t at = 0; at < written.size(); ++at) {
        if (at % PilotPath::max_points < own[at / PilotPath::max_points].vertices) vertices.push_back(written[at]);
      }
      const double cells = found.vertices_a_path * std::reduce(pass_paths.begin(), pass_paths.end()) / vertices_a_cell;
      learners.push_back({{first_view + view, found.scale},
                          first,
                          place_cells(std::move(vertices), static_cast<std::uint32_t>(cells) + 1)});
    }
    return learners;
  }

  // Each pass is guided by what the earlier ones have learned. Sets `first_sample` to never where the guide does harm.
  void train(std::span<Learner> learners) {
    std::vector<PilotView> pilots(learners.size());
    std::ranges::transform(learners, pilots.begin(), &Learner::pilot);
    const Allocation listed = copy_to(device_, pilots);
    const std::uint32_t first_cell = learners.front().cells.grid.first_cell;
    const std::uint32_t cell_count = learners.back().cells.grid.first_cell + learners.back().cells.count - first_cell;
    const Allocation sums = device_.allocate(cell_count * sizeof(CellSums));
    const Allocation reports = device_.allocate(pilots.size() * pass_paths.back() * sizeof(PilotPath));
    auto* const paths = static_cast<PilotPath*>(reports.get());

    GuideBuildTask build{.sums = static_cast<CellSums*>(sums.get()),
                         .cells = const_cast<GuideCell*>(guide_.cells) + first_cell,
                         .cell_count = cell_count};
    std::ranges::copy(groups_.priors, build.priors);
    const auto rebuild = [&](GuideBuildTask::Use use) {
      build.use = use;
      for (const auto stage : {GuideBuildTask::Stage::weigh_rows, GuideBuildTask::Stage::build}) {
        build.stage = stage;
        device_.build_guide(build);
      }
    };
    for (std::uint32_t pass = 0; pass < pass_paths.size(); ++pass) {
      rebuild(pass == 1 ? GuideBuildTask::Use::trying_bounces : GuideBuildTask::Use::learning);
      PilotTask task = task_for(listed, pilots.size(), pass + 1, pass_paths[pass]);
      task.render.guide = guide_;
      task.sums = build.sums;
      task.first_cell = first_cell;
      task.paths = paths;
      device_.trace_pilot(task);
    }
    rebuild(GuideBuildTask::Use::rendering);
    if (is_forced_) return;

    const std::vector<PilotPath> guided = copy_from(paths, pilots.size() * pass_paths.back());
    PilotTask task = task_for(listed, pilots.size(), pass_paths.size() + 1, unguided_paths);
    task.paths = paths;
    device_.trace_pilot(task);
    const std::vector<PilotPath> unguided = copy_from(paths, pilots.size() * unguided_paths);
    for (std::size_t at = 0; at < learners.size(); ++at) {
      if (guide_does_harm(std::span(unguided).subspan(at * unguided_paths, unguided_paths),
                          std::span(guided).subspan(at * pass_paths.back(), pass_paths.back()), pilots[at].scale))
        learners[at].first_sample = Guide::never;
    }
  }

  Device& device_;
  std::span<const Settings> views_;
  bool is_forced_;
  std::uint64_t pixels_;  // of a whole frame
  LightGroups groups_;
  PilotTask task_;
  Guide guide_{};
};

}  // namespace

bool may_be_guided(const CompiledScene& scene, const Settings& view, std::uint64_t end_sample) {
  const CompiledLights& lights = scene.lights;
  const bool has_light =
      lights.has_tree || !lights.directional.empty() || !lights.sized.empty() || max_component(scene.sky.scale) > 0;
  const Sampling& sampling = view.sampling;
  const bool is_wanted =
      sampling.guiding == Guiding::on || (sampling.guiding == Guiding::automatic && sampling.strategy == Strategy::mis);
  return is_wanted && end_sample > earliest_sample && view.max_bounces > 0 && has_light;
}

LearnedGuide learn_guide(const ResidentScene& scene, const RenderView& render, std::span<const Settings> views,
                         std::uint64_t end_sample) {
  const nvtx3::scoped_range range("pilot");
  return Pilot(scene, render, views).learn(end_sample);
}

}  // namespace warpath
