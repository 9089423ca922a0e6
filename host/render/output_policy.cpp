#include "host/render/output_policy.h"

#include <algorithm>

#include <fmt/format.h>

#include <warpath/error.h>
#include <warpath/merge.h>

#include "host/image/exr/read_exr.h"
#include "host/render/motion/sequence.h"

namespace warpath {
namespace {

namespace fs = std::filesystem;

// Whether the render would write over sums that `Plan::resume` could have used. A plain render may replace a finished
// one, and a shard its own earlier file.
bool loses_checkpoint(const fs::path& file, const Plan& plan) {
  std::optional<Image> old;
  try {
    if (fs::is_regular_file(file)) old = describe_checkpoint(file);
  } catch (const Error&) {
    return false;  // an unreadable file has nothing to lose
  }
  if (!old) return false;
  if (plan.checkpoint_every || plan.time_limit) return true;
  return plan.shards == 1 && samples_per_pixel(*old) < static_cast<double>(old->provenance->planned_samples);
}

}  // namespace

bool reads_checkpoints(const RenderRequest& request, const ImageOutputs& outputs) {
  return request.resume && !writes_only_whole_frames(request, outputs);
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
  if (loses_checkpoint(file, plan_of_each_view(request)))
    warning_ = fmt::format(
        "{} holds a checkpoint, which this render will overwrite; `Plan::resume` would continue from it", file);
}

bool OutputPolicy::may_write_partial(const Image& image) const {
  return !replaces_picture_ || samples_per_pixel(image) >= 1;
}

}  // namespace warpath
