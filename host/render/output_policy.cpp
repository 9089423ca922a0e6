#include "host/render/output_policy.h"

#include <algorithm>

#include <fmt/format.h>

#include <warpath/error.h>
#include <warpath/merge.h>

#include "host/image/exr/read_exr.h"
#include "host/image/job_ranges.h"
#include "host/image/planes.h"
#include "host/render/motion/sequence.h"
#include "host/render/render_scheduler.h"

namespace warpath {
namespace {

namespace fs = std::filesystem;

// Whether the render would write over sums that `Plan::resume` could have used. A render of a fixed number of samples
// may replace a finished one, and a shard anything but its own beginning.
bool loses_checkpoint(const fs::path& file, const Plan& plan) {
  std::optional<Image> old;
  try {
    if (fs::is_regular_file(file)) old = describe_checkpoint(file);
  } catch (const Error&) {
    return false;  // an unreadable file has nothing to lose
  }
  if (!old) return false;
  if (plan.checkpoint_every || plan.time_limit || plan.noise_target) return true;
  const Provenance& made = *old->provenance;
  if (plan.shards == 1) return samples_per_pixel(*old) < static_cast<double>(made.planned_samples);
  const std::vector own{jobs_of(plan, count_pixels(*old))};
  return made.planned_samples == plan.samples && made.jobs != own && subtract(made.jobs, own).empty();
}

}  // namespace

bool reads_checkpoints(const RenderRequest& request, const ImageOutputs& outputs) {
  return request.resume && !writes_only_whole_frames(request, outputs);
}

std::optional<std::string> overwrite_warning(std::vector<std::string> files, const Plan& plan) {
  std::erase_if(files, [&](const std::string& file) { return !loses_checkpoint(file, plan); });
  if (files.empty()) return std::nullopt;
  return fmt::format("{} holds a checkpoint, which this render will overwrite; `Plan::resume` would continue from it{}",
                     files.front(), files.size() == 1 ? "" : fmt::format(", and from {} more", files.size() - 1));
}

OutputPolicy::OutputPolicy(ImageOutputs outputs, const RenderRequest& request) : outputs_(std::move(outputs)) {
  const std::string file = outputs_.checkpoint();
  if (reads_checkpoints(request, outputs_) && fs::exists(file)) {
    checkpoint_ = read_image(file);
    // A tour's views before the interrupted one are complete, and may have been written without sums.
    if (!request.scene.tour.is_given()) require_sums(*checkpoint_, file);
    return;
  }
  replaces_picture_ = std::ranges::any_of(outputs_.files(), [](const std::string& name) { return fs::exists(name); });
}

bool OutputPolicy::may_write_partial(const Image& image) const {
  return !replaces_picture_ || samples_per_pixel(image) >= 1;
}

}  // namespace warpath
