// How the picture of a wholly unlit model, such as a scan, is shown if no display setting is given.
#pragma once

#include <warpath/image.h>

namespace warpath {

inline constexpr Display unlit_display{0, ToneMap::linear};

inline constexpr const char* unlit_note =
    "the model is unlit, so the PNG keeps its colours: `Display::exposure` 0 `Display::tone_map` linear";

}  // namespace warpath
