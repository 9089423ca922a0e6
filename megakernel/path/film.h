// Adding samples to the image as integers, so that the order of the additions cannot change a bit.
//
// A sum is two 64-bit words: one of whole units, and one of units of 2^-32 that holds the carries of 2^32 samples.
// Even and odd samples have sums of their own. The words are indexed [half][0 fraction, 1 whole][pixel][channel].
#pragma once

#include "bvh/math/vector.h"
#include "megakernel/warp/atomic.h"

namespace warpath {

inline constexpr std::uint32_t no_layer = 0;

// The largest value that a sample can add; with the most samples allowed, sums still fit.
inline constexpr float max_sample_value = 0x1p32F;

// The channels of a shadow catcher, counted from FilmView::catcher. compositing.h describes them.
struct CatcherChannel {
  static constexpr std::uint32_t coverage = 0, lit = 1, unshadowed = 2;
};

struct FilmView {
  std::uint64_t* words;
  std::uint32_t pixels;
  std::uint32_t channels;
  std::uint32_t albedo, normal, depth, position, alpha;  // each layer's first channel, after R, G and B, or no_layer
  Vec3 scene_origin;      // added to the position layer, which is in the file's coordinates
  std::uint32_t catcher;  // its first channel, or no_layer

  WARPATH_FUNCTION std::uint64_t plane_size() const { return std::uint64_t{pixels} * channels; }

  // Names the half of a pixel that a sample goes to.
  WARPATH_FUNCTION std::uint32_t slot(std::uint32_t pixel, std::uint32_t sample) const {
    return pixel + (sample & 1U) * 2 * pixels;
  }

  // `value` is finite. Most samples are below 1, and touch only the first word.
  WARPATH_FUNCTION void add(std::uint32_t slot, std::uint32_t channel, float value) const {
    std::uint64_t* word = words + std::uint64_t{slot} * channels + channel;
    if (value < 0 || value >= 1) {
      value = clamp(value, -max_sample_value, max_sample_value);
      const float whole = floorf(value);
      atomic_add(word + plane_size(), static_cast<std::uint64_t>(static_cast<std::int64_t>(whole)));
      value = min(value - whole, just_below_one);
    }
    add_fraction(word, value);
  }

  // A black sample touches none.
  WARPATH_FUNCTION void add(std::uint32_t slot, std::uint32_t channel, Vec3 value) const {
    // As an integer, a negative float is above 1 too.
    const auto bits = [](float number) { return bits_as<std::uint32_t>(number); };
    if (max(max(bits(value.x), bits(value.y)), bits(value.z)) < bits(1)) {
      if ((bits(value.x) | bits(value.y) | bits(value.z)) == 0) return;
      std::uint64_t* word = words + std::uint64_t{slot} * channels + channel;
      add_fraction(word, value.x);
      add_fraction(word + 1, value.y);
      add_fraction(word + 2, value.z);
      return;
    }
    add(slot, channel, value.x);
    add(slot, channel + 1, value.y);
    add(slot, channel + 2, value.z);
  }

  static WARPATH_FUNCTION void add_fraction(std::uint64_t* word, float fraction) {
    atomic_add(word, std::uint64_t{static_cast<std::uint32_t>(rintf(fraction * 0x1p32F))});
  }
};

}  // namespace warpath
