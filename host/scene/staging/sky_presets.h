// The skies that need no file. Each is a small grey latitude-longitude map, with the same bits on every machine.
#pragma once

#include <warpath/stage.h>

namespace warpath {

Bitmap make_sky(SkyPreset preset);

}  // namespace warpath
