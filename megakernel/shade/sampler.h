// Random numbers that depend only on the seed, the pixel, the sample and the dimension.
//
// Each dimension, or pair of them, is the start of Sobol's sequence under an Owen scramble and a shuffle of its own:
// Burley, "Practical Hash-based Owen Scrambling" (2020). Even and odd samples are two independent such sequences, so
// the difference of their means measures the noise.
#pragma once

#include "bvh/math/vector.h"

namespace warpath {

// A bijection in which every input bit flips every output bit half the time. The constants are Wellons's "lowbias32".
WARPATH_FUNCTION std::uint32_t hash(std::uint32_t x) {
  x = (x ^ (x >> 16)) * 0x7FEB352DU;
  x = (x ^ (x >> 15)) * 0x846CA68BU;
  return x ^ (x >> 16);
}

WARPATH_FUNCTION std::uint32_t reverse_bits(std::uint32_t x) {
#ifdef __CUDA_ARCH__
  return __brev(x);
#else
  x = (x >> 1 & 0x55555555U) | (x & 0x55555555U) << 1;
  x = (x >> 2 & 0x33333333U) | (x & 0x33333333U) << 2;
  return __builtin_bswap32((x >> 4 & 0x0F0F0F0FU) | (x & 0x0F0F0F0FU) << 4);
#endif
}

// In [0, 1).
WARPATH_FUNCTION float unit_float(std::uint32_t bits) { return static_cast<float>(bits >> 8) * 0x1p-24F; }

// The user's 64-bit seed, mixed so that neighbouring seeds share nothing.
struct SeedKey {
  std::uint32_t inner, outer;

  static WARPATH_FUNCTION SeedKey of(std::uint64_t seed) {
    const auto low = static_cast<std::uint32_t>(seed);
    const std::uint32_t inner = hash(hash(low + 0x9E3779B9U) ^ static_cast<std::uint32_t>(seed >> 32));
    return {inner, hash(inner ^ low)};
  }
};

class Sampler {
 public:
  Sampler() = default;

  // `pixel` is below 2^31.
  WARPATH_FUNCTION Sampler(SeedKey seed, std::uint32_t pixel, std::uint32_t sample)
      : key_(hash(hash((2 * pixel + (sample & 1U)) ^ seed.inner) + seed.outer)),
        reversed_index_(reverse_bits(sample >> 1)) {}

  WARPATH_FUNCTION float one(std::uint32_t dimension) const {
    const std::uint32_t seed = seed_of(dimension);
    return coordinate(shuffled_index(seed), next_seed(seed));
  }

  WARPATH_FUNCTION Vec2 two(std::uint32_t dimension) const {
    const std::uint32_t seed = seed_of(dimension);
    const std::uint32_t index = shuffled_index(seed);
    return {coordinate(index, next_seed(seed)), coordinate(times_pascal(index), next_seed(next_seed(seed)))};
  }

  // Bits with no stratification, for choices that gain little from it.
  WARPATH_FUNCTION std::uint32_t white(std::uint32_t dimension) const {
    return hash(seed_of(dimension) ^ reversed_index_);
  }

  // White noise: this sample under a scramble that no other sample shares.
  WARPATH_FUNCTION Sampler unstratified() const {
    Sampler alone = *this;
    alone.key_ = hash(key_ ^ hash(reversed_index_));
    return alone;
  }

 private:
  WARPATH_FUNCTION std::uint32_t seed_of(std::uint32_t dimension) const { return hash(key_ + dimension * 0x9E3779B9U); }

  static WARPATH_FUNCTION std::uint32_t next_seed(std::uint32_t seed) { return (seed ^ (seed >> 15)) * 0x2C1B3C6DU; }

  // Each bit is flipped by a hash of the bits below it: Laine and Karras's permutation, with Vegdahl's constants.
  static WARPATH_FUNCTION std::uint32_t scramble(std::uint32_t x, std::uint32_t seed) {
    x ^= x * 0x3D20ADEAU;
    x = (x + seed) * (seed >> 16 | 1U);
    x ^= x * 0x05526C56U;
    return x ^ x * 0x53A22864U;
  }

  WARPATH_FUNCTION std::uint32_t shuffled_index(std::uint32_t seed) const {
    return reverse_bits(scramble(reversed_index_, seed));
  }

  // `digits` has its most significant digit in the lowest bit.
  static WARPATH_FUNCTION float coordinate(std::uint32_t digits, std::uint32_t seed) {
    return unit_float(reverse_bits(scramble(digits, seed)));
  }

  // The matrix of Sobol's second dimension is Pascal's triangle modulo 2, which factors into five butterflies.
  static WARPATH_FUNCTION std::uint32_t times_pascal(std::uint32_t x) {
    x ^= x >> 16;
    x ^= x >> 8 & 0x00FF00FFU;
    x ^= x >> 4 & 0x0F0F0F0FU;
    x ^= x >> 2 & 0x33333333U;
    return x ^ (x >> 1 & 0x55555555U);
  }

  std::uint32_t key_;
  std::uint32_t reversed_index_;
};

// Rescales the uniform `u`, which fell in the interval from `start` of that `length`, to a new uniform number.
template <typename Math>
WARPATH_FUNCTION float rescale_sample(float u, float start, float length) {
  return clamp(Math::divide(u - start, length), 0.0F, just_below_one);
}

// Binary search for the first of `count` increasing values that exceeds `u`. Returns the last if none does.
template <typename Value>
WARPATH_FUNCTION std::uint32_t first_above(float u, std::uint32_t count, const Value& value) {
  std::uint32_t first = 0;
  for (std::uint32_t last = count - 1; first < last;) {
    const std::uint32_t middle = (first + last) / 2;
    if (value(middle) > u) {
      last = middle;
    } else {
      first = middle + 1;
    }
  }
  return first;
}

}  // namespace warpath
