#include "host/render/check_outputs.h"

#include "host/render/motion/sequence.h"
#include "host/render/output_policy.h"
#include "host/system/require.h"

namespace warpath {

void check_outputs(const RenderRequest& request, const ImageOutputs& outputs) {
  require(!outputs.files().empty(), "`RenderRequest::outputs`: give at least one .exr or .png file");
  const Plan plan = plan_of_each_view(request);
  const bool resumes = reads_checkpoints(request, outputs);
  const bool is_shard = plan.shards > 1 || plan.keep_sums;
  const std::pair<const char*, bool> needs_exr[] = {{"`Plan::resume`", resumes},
                                                    {"`Plan::checkpoint_every`", plan.checkpoint_every.has_value()},
                                                    {"`Plan::shard`", is_shard},
                                                    {"`Settings::layers`", !request.scene.settings.layers.empty()},
                                                    {"`Settings::gbuffer`", !request.scene.settings.gbuffer.empty()}};
  for (const auto& [setting, given] : needs_exr) {
    if (given && outputs.checkpoint().empty())
      throw Error(fmt::format("{} needs an EXR to write to; add `RenderRequest::outputs` NAME.exr", setting));
  }
  const bool needs_sums = resumes || plan.checkpoint_every || is_shard;
  require(!needs_sums || !outputs.options().half,
          "`OutputOptions::half` leaves out the sums that `Plan::resume`, `Plan::checkpoint_every` and `Plan::shard` "
          "need; drop it, or give it to `warpath merge` afterwards");
  require(!request.reference || !request.scene.tour.is_given(),
          "`RenderRequest::reference` is the picture of one view, and this render has several; leave it out");
}

}  // namespace warpath
