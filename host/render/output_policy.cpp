#include "host/render/output_policy.h"

#include <algorithm>

#include <fmt/format.h>

#include <warpath/error.h>
#include <warpath/merge.h>

namespace warpath {
namespace {

namespace fs = std::filesystem;

bool holds_sums(const fs::path& file) {
  try {
    return read_image(file).sums.has_value();
  } catch (const Error&) {
    return false;  // an unreadable file has nothing to lose
  }
}

}  // namespace

OutputPolicy::OutputPolicy(ImageOutputs outputs, const RenderRequest& request) : outputs_(std::move(outputs)) {
  const std::string file = outputs_.checkpoint();
  if (request.resume && fs::exists(file)) {
    checkpoint_ = read_image(file);
    // A tour's views before the interrupted one are complete, and may have been written without sums.
    if (!request.scene.tour.is_given()) require_sums(*checkpoint_, file);
    return;
  }
  replaces_picture_ = std::ranges::any_of(outputs_.files(), [](const std::string& name) { return fs::exists(name); });
  if ((request.plan.checkpoint_every || request.plan.time_limit) && fs::is_regular_file(file) && holds_sums(file))
    warning_ = fmt::format(
        "{} holds a checkpoint, which this render will overwrite; `Plan::resume` would continue from it", file);
}

bool OutputPolicy::may_write_partial(const Image& image) const {
  return !replaces_picture_ || samples_per_pixel(image) >= 1;
}

}  // namespace warpath
