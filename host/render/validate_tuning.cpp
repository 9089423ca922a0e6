#include "host/render/validate_tuning.h"

#include <warpath/names.h>

#include "host/backend/tuning/options.h"
#include "host/system/require.h"

namespace warpath {
namespace {

void validate_classic(const Tuning& tuning) {
  const auto fixes = [&](Axis axis, auto fixed) {
    const int value = static_cast<int>(fixed);
    require(
        option_of(axis).field.get(tuning).value_or(value) == value,
        fmt::format("`Tuning::classic` fixes {} at {}; leave one out", option_of(axis).quoted(), spell(axis, value)));
  };
  if (tuning.scheduler != Scheduler::automatic) fixes(Axis::scheduler, Scheduler::persistent);
  for (const Axis axis : {Axis::refill, Axis::shade, Axis::leaf, Axis::triangle}) fixes(axis, 1);
  fixes(Axis::loop, Loop::while_while);
  fixes(Axis::bvh, TreeLayout::bvh2);
}

}  // namespace

void validate_tuning(const Tuning& tuning) {
  for (const TuningOption& option : tuning_options()) {
    const std::optional<int> value = option.field.get(tuning);
    if (!value || option.max == 0) continue;
    require_within(option.quoted(), *value, option.min, option.max);
    require((option.axis != Axis::block && option.axis != Axis::shade_block) || *value % 32 == 0,
            option.quoted() + ": give a whole number of warps, that is a multiple of 32");
    require(option.used_by(tuning.scheduler), fmt::format("{}: `Tuning::scheduler` {} has no use for it; leave one out",
                                                          option.quoted(), name_of(tuning.scheduler)));
  }
  if (tuning.classic) validate_classic(tuning);
  require(
      tuning.scheduler != Scheduler::automatic || honours(Scheduler::persistent, tuning) ||
          honours(Scheduler::exchange, tuning),
      "`Tuning::shading_warps` needs `Tuning::scheduler` exchange, and another option needs persistent; leave one out");
  require(tuning.loop != Loop::if_if || !tuning.triangle,
          "`Tuning::triangle`: `Tuning::loop` if-if has no triangle loop; leave one out");
}

}  // namespace warpath
