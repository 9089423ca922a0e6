#include "host/image/display/tone_map.h"

#include <bit>
#include <ranges>

#include <fmt/format.h>

#include <warpath/error.h>

#include "host/image/srgb.h"

namespace warpath {

const SrgbEncoder& SrgbEncoder::get() {
  static const SrgbEncoder encoder = [] {
    // Positive floats are ordered as their bits are.
    const auto all_bits = std::views::iota(std::uint32_t{0}, std::bit_cast<std::uint32_t>(1.0F));
    const auto code_of = [](std::uint32_t bits) {
      return std::lrint(255 * srgb_of_linear(std::bit_cast<float>(bits)));
    };
    SrgbEncoder made{};
    for (long code = 0; float& threshold : made.thresholds)
      threshold = std::bit_cast<float>(*std::ranges::lower_bound(all_bits, code++, {}, code_of));
    return made;
  }();
  return encoder;
}

DisplayTransform DisplayTransform::of(float exposure, const Display& display) {
  if (!std::isfinite(exposure)) throw Error(fmt::format("the exposure is {}; give a number of stops", exposure));
  return {std::exp2(exposure), display.tone_map, SrgbEncoder::get(), WhiteBalance::of(display.white_balance)};
}

const char* changed_setting(const Display& display) {
  if (display.exposure) return "`Display::exposure`";
  if (display.tone_map != Display{}.tone_map) return "`Display::tone_map`";
  return display.white_balance ? "`Display::white_balance`" : nullptr;
}

}  // namespace warpath
