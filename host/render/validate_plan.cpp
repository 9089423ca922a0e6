#include <warpath/plan.h>

#include "host/render/validate_tuning.h"
#include "host/system/require.h"

namespace warpath {

void validate(const Plan& plan) {
  require_within("`Plan::samples`", plan.samples.value_or(1), 1, Plan::max_samples);
  require(plan.shard < plan.shards,
          fmt::format("`Plan::shard` {}/{}: give I/N with I from 0 to N - 1", plan.shard, plan.shards));
  if (plan.shards > 1) {
    require(plan.samples.has_value(), "`Plan::shard`: the render has no end to divide; give `Plan::samples`");
    require(plan.shards <= *plan.samples, "`Plan::shard`: there are more shards than samples; raise `Plan::samples`");
    require(!plan.noise_target,
            "`Plan::noise_target` cannot judge the whole image from one `Plan::shard`; leave one out");
  }
  require_positive("`Plan::time_limit`", plan.time_limit);
  require_positive("`Plan::noise_target`", plan.noise_target);
  require_positive("`Plan::checkpoint_every`", plan.checkpoint_every);
  validate_tuning(plan.tuning);
}

}  // namespace warpath
