// What a Renderer holds.
#pragma once

#include <warpath/render.h>

#include "host/render/trial_runner.h"

namespace warpath {

struct StartingDevices::Start {
  Context context;
};

struct Renderer::State {
  Context context;
  DeviceScene scene;
  TrialCache trials;
};

}  // namespace warpath
