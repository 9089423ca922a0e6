// One automatic exposure for all the frames of a clip.
#pragma once

#include <warpath/context.h>

namespace warpath {

// In stops: the median over small renders at a few times of the clip, through the view's camera. Black ones do not
// count. It does not depend on the view's own time, so a frame gets the same alone, in a sequence and in a shard. In a
// team, only rank 0's is right.
float choose_clip_exposure(Context& context, DeviceScene& scene, Settings view, double duration, Tuning tuning);

}  // namespace warpath
