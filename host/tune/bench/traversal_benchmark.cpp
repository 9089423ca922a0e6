#include "host/tune/bench/traversal_benchmark.h"

#include <fmt/format.h>
#include <xxhash.h>

#include "host/render/default_tuning.h"
#include "host/system/stopwatch.h"
#include "host/tune/bench/median.h"
#include "host/tune/bench/rays.h"

namespace warpath {
namespace {

// A GPU lowers its clocks while the CPU makes rays.
constexpr double warm_up_seconds = 0.1;

TraceForm kernel_form(TraversalForm form) {
  if (form == TraversalForm::packet) return TraceForm::packet;
  return form == TraversalForm::plain ? TraceForm::plain : TraceForm::persistent;
}

}  // namespace

void summarize(std::vector<double> seconds, std::uint64_t rays, BenchResult& result) {
  const double typical = median(seconds);
  for (double& value : seconds) value = std::abs(value - typical);
  result.mrays_per_s = 1e-6 * static_cast<double>(rays) / typical;
  result.noise = median(seconds) / typical;
}

std::string checksum_of(std::span<const HitRecord> hits) {
  return fmt::format("{:016x}", XXH3_64bits(hits.data(), hits.size_bytes()));
}

template <typename Value>
const Value* TraversalBenchmark::upload(std::span<const Value> values) {
  if (!values.empty()) trees_.push_back(device_.upload(std::as_bytes(values)));
  return values.empty() ? nullptr : static_cast<const Value*>(trees_.back().get());
}

void TraversalBenchmark::add_tree(TreeLayout layout, const bvh::Tree& tree) {
  const bvh::View view{upload<bvh::Row>(tree.rows), upload<bvh::PlacementRecord>(tree.placements), tree.root};
  const auto tracer = [&](const TraceKernel& kernel) {
    return device_.is_gpu() ? gpu_tracer(kernel, device_.stream()) : cpu_tracer(kernel);
  };
  for (const TraversalForm form : {TraversalForm::packet, TraversalForm::plain, TraversalForm::persistent}) {
    if (form == TraversalForm::packet && (layout != TreeLayout::bvh2 || !device_.is_gpu())) continue;
    const auto kernel = [&](bool counts) {
      return TraceKernel{kernel_form(form), width_of(layout), view.placements != nullptr, exact_, counts};
    };
    candidates_.push_back({layout, form, view, tracer(kernel(false)), tracer(kernel(true))});
  }
}

double TraversalBenchmark::launch(const Candidate& candidate, const BenchTracer& tracer, TraceLaunch work) {
  // As the renderer's schedulers of the same form. A single lane gains nothing by leaving a loop early.
  const WarpTuning& on_gpu = candidate.form == TraversalForm::persistent ? wave_tuning : grid_tuning;
  work.tuning = device_.is_gpu() ? on_gpu : classic_tuning;
  work.tree = candidate.tree;
  device_.clear(work.counters, sizeof(TraceCounters));
  return tracer.run(work);
}

BenchResult TraversalBenchmark::count_and_check(const Candidate& candidate, const TraceLaunch& work,
                                                std::span<HitRecord> hits) {
  TraceCounters steps{};
  launch(candidate, candidate.counting, work);
  device_.copy(&steps, work.counters, sizeof steps);

  // No result is all zeros, so a ray that is left out cannot pass with an earlier launch's hit.
  device_.clear(work.hits, hits.size_bytes());
  launch(candidate, candidate.timed, work);
  device_.copy(hits.data(), work.hits, hits.size_bytes());
  return {.layout = candidate.layout,
          .form = candidate.form,
          .nodes_per_ray = static_cast<double>(steps.nodes) / work.count,
          .triangles_per_ray = static_cast<double>(steps.triangles) / work.count,
          .registers = candidate.timed.registers,
          .checksum = checksum_of(hits)};
}

BenchRays TraversalBenchmark::run(RayKind kind, std::span<const RayRecord> rays, int repeats) {
  const Allocation ray_memory = device_.upload(std::as_bytes(rays));
  const Allocation hit_memory = device_.allocate(rays.size() * sizeof(HitRecord));
  const Allocation counters = device_.allocate(sizeof(TraceCounters));
  const TraceLaunch work{.rays = static_cast<const RayRecord*>(ray_memory.get()),
                         .hits = static_cast<HitRecord*>(hit_memory.get()),
                         .counters = static_cast<TraceCounters*>(counters.get()),
                         .count = static_cast<std::uint32_t>(rays.size()),
                         .any_hit = takes_any_hit(kind)};

  BenchRays report{.kind = kind, .count = rays.size()};
  std::vector<HitRecord> hits(rays.size());
  for (const Candidate& candidate : candidates_) {
    report.results.push_back(count_and_check(candidate, work, hits));
    if (report.results.size() == 1) report.hits = std::ranges::count(hits, 1U, &HitRecord::found);
  }

  for (const Stopwatch warming; device_.is_gpu() && warming.seconds() < warm_up_seconds;) {
    for (const Candidate& candidate : candidates_) launch(candidate, candidate.timed, work);
  }
  // The candidates take turns, so that a drift of the clocks affects all alike.
  std::vector<std::vector<double>> seconds(candidates_.size());
  for (int repeat = 0; repeat < repeats; ++repeat) {
    for (std::size_t i = 0; i < candidates_.size(); ++i)
      seconds[i].push_back(launch(candidates_[i], candidates_[i].timed, work));
  }
  for (std::size_t i = 0; i < candidates_.size(); ++i) summarize(seconds[i], rays.size(), report.results[i]);
  return report;
}

}  // namespace warpath
