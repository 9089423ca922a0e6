#include "host/render/validate_tuning.h"

#include <warpath/names.h>

#include "host/scene/validate.h"
#include "host/system/require.h"
#include "megakernel/schedule/wavefront/wave.h"

namespace warpath {
namespace {

void refuse_unused(const Tuning& tuning) {
  const bool grid = tuning.scheduler == Scheduler::grid;
  const bool wave = tuning.scheduler == Scheduler::wavefront || tuning.scheduler == Scheduler::cooperative;
  const bool exchange = tuning.scheduler == Scheduler::exchange;
  const std::pair<const char*, bool> options[] = {{"`Tuning::batch`", (grid || exchange) && tuning.batch},
                                                  {"`Tuning::lanes`", (grid || exchange) && tuning.lanes},
                                                  {"`Tuning::shade`", wave && tuning.shade},
                                                  {"`Tuning::paths`", !wave && tuning.paths},
                                                  {"`Tuning::shading_warps`", !exchange && tuning.shading_warps}};
  for (const auto& [option, unused] : options) {
    require(!unused, fmt::format("{}: `Tuning::scheduler` {} has no use for it; leave one out", option,
                                 name_of(tuning.scheduler)));
  }
}

}  // namespace

void validate_tuning(const Tuning& tuning) {
  const auto within = [](std::string_view option, std::optional<int> value, int least, int most) {
    if (value) require_within(option, *value, least, most);
  };
  within("`Tuning::block`", tuning.block, 32, 1024);
  require(tuning.block.value_or(0) % 32 == 0,
          "`Tuning::block`: give a whole number of warps, that is a multiple of 32");
  within("`Tuning::blocks_per_sm`", tuning.blocks_per_sm, 1, 64);
  within("`Tuning::batch`", tuning.batch, 1, 16384);
  within("`Tuning::lanes`", tuning.lanes, 1, 32);
  within("`Tuning::shading_warps`", tuning.shading_warps, 0, 31);
  within("`DeviceChoice::threads`", tuning.threads, 1, most_threads);
  within("`Tuning::paths`", tuning.paths, 32, Wave::max_capacity);
  refuse_unused(tuning);
  require(!tuning.classic || tuning.scheduler == Scheduler::persistent,
          "`Tuning::classic` fixes `Tuning::scheduler` at persistent; leave one out");
  const std::pair<const char*, std::optional<int>> thresholds[] = {{"`Tuning::refill`", tuning.refill},
                                                                   {"`Tuning::shade`", tuning.shade},
                                                                   {"`Tuning::leaf`", tuning.leaf},
                                                                   {"`Tuning::triangle`", tuning.triangle}};
  for (const auto& [option, value] : thresholds) {
    within(option, value, 1, 32);
    require(!tuning.classic || value.value_or(1) == 1,
            fmt::format("`Tuning::classic` fixes {} at 1; leave one out", option));
  }
  require(!tuning.classic || tuning.loop != Loop::if_if,
          "`Tuning::classic` fixes `Tuning::loop` at while-while; leave one out");
  require(!tuning.classic || tuning.layout.value_or(TreeLayout::bvh2) == TreeLayout::bvh2,
          "`Tuning::classic` fixes `Tuning::layout` at bvh2; leave one out");
  require(tuning.loop != Loop::if_if || !tuning.triangle,
          "`Tuning::triangle`: `Tuning::loop` if-if has no triangle loop; leave one out");
}

}  // namespace warpath
