#include "host/render/motion/sequence.h"

#include <algorithm>

namespace warpath {

Plan plan_of_each_view(const RenderRequest& request) {
  Plan plan = request.plan;
  if (request.scene.tour.frames && plan.shard < plan.shards) {
    plan.shard = 0;
    plan.shards = 1;
  }
  return plan;
}

bool writes_only_whole_frames(const RenderRequest& request, const ImageOutputs& outputs) {
  return request.scene.tour.frames && (outputs.checkpoint().empty() || outputs.options().half);
}

void keep_frames_of_shard(const Plan& plan, std::vector<TourView>& frames) {
  std::erase_if(frames, [&](const TourView& frame) { return frame.number % plan.shards != plan.shard; });
}

std::size_t erase_written_frames(const ImageOutputs& outputs, Team* team, std::vector<TourView>& frames) {
  const auto exists = [](const std::string& file) { return std::filesystem::exists(file); };
  std::string written;
  for (const TourView& frame : frames) {
    const ImageOutputs own = outputs.numbered(frame.number);
    written += std::ranges::all_of(own.files(), exists) ? 'y' : 'n';
  }
  written = share(team, written).front();
  std::vector<TourView> left;
  for (std::size_t i = 0; i < frames.size(); ++i) {
    if (written.at(i) == 'n') left.push_back(std::move(frames[i]));
  }
  frames = std::move(left);
  return written.size() - frames.size();
}

}  // namespace warpath
