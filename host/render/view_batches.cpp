#include "host/render/view_batches.h"

#include <algorithm>

#include "host/image/job_ranges.h"
#include "host/render/frame_setup.h"
#include "host/render/memory_budget.h"

namespace warpath {
namespace {

// A batch of views is long enough to fill a GPU, and short enough that writing starts early and a stop loses little.
constexpr std::uint64_t gpu_batch_jobs = std::uint64_t{1} << 26;
constexpr std::uint64_t cpu_batch_jobs = std::uint64_t{1} << 20;
constexpr std::uint64_t batch_pixels = std::uint64_t{1} << 21;

// The share of one view of a batch, such that the shares add up to `total`.
std::uint64_t even_share(std::uint64_t total, std::size_t view, std::size_t views) {
  return total / views + (view < total % views ? 1 : 0);
}

}  // namespace

std::uint64_t max_views_in_batch(Context::State& context, const CompiledScene& scene, const Settings& view,
                                 std::uint64_t samples) {
  const Crop window = window_of(view);
  const std::uint64_t pixels = std::uint64_t{window.width} * window.height;
  std::uint64_t most = batch_pixels / pixels;
  for (const auto& device : context.devices()) {
    const std::uint64_t jobs = device->is_gpu() ? gpu_batch_jobs : cpu_batch_jobs;
    most = std::min({most, jobs / pixels / samples, views_with_ample_memory(*device, scene, view)});
  }
  for (const std::string& other : share(context.team(), std::to_string(most))) most = std::min(most, std::stoul(other));
  return most;
}

Rendering share_of(Rendering batch, Image image, std::size_t view, std::size_t views) {
  if (views > 1) {
    batch.samples = count_jobs(image.provenance->jobs);
    batch.rays = even_share(batch.rays, view, views);
    batch.render_seconds /= static_cast<double>(views);
    for (auto* counts : {&batch.samples_by_device, &batch.samples_by_rank}) {
      for (std::uint64_t& count : *counts) count = even_share(count, view, views);
    }
    if (view > 0) batch.build_seconds = batch.upload_seconds = 0;
  }
  batch.image = std::move(image);
  return batch;
}

}  // namespace warpath
