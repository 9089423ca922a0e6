// Scalar operations that give the same bits on the CPU and the GPU.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>

#include "bvh/math/function.h"

namespace warpath {

inline constexpr float pi = 3.14159265358979F;
inline constexpr float inverse_pi = 0.318309886183791F;
inline constexpr float just_below_one = 0x1.FFFFFEp-1F;
inline constexpr float infinity = std::numeric_limits<float>::infinity();

template <typename To, typename From>
WARPATH_FUNCTION To bits_as(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  std::memcpy(static_cast<void*>(&to), &from, sizeof to);
  return to;
}

// If `a` is NaN, these give `b`. The sign of a zero result is unspecified.
WARPATH_FUNCTION float min(float a, float b) {
#ifdef __CUDA_ARCH__
  return fminf(a, b);
#else
  return a < b ? a : b;
#endif
}

WARPATH_FUNCTION float max(float a, float b) {
#ifdef __CUDA_ARCH__
  return fmaxf(a, b);
#else
  return a > b ? a : b;
#endif
}

WARPATH_FUNCTION std::int32_t min(std::int32_t a, std::int32_t b) { return a < b ? a : b; }
WARPATH_FUNCTION std::int32_t max(std::int32_t a, std::int32_t b) { return a > b ? a : b; }
WARPATH_FUNCTION std::uint32_t min(std::uint32_t a, std::uint32_t b) { return a < b ? a : b; }
WARPATH_FUNCTION std::uint32_t max(std::uint32_t a, std::uint32_t b) { return a > b ? a : b; }

template <typename T>
WARPATH_FUNCTION T clamp(T value, T low, T high) {
  return min(max(value, low), high);
}

WARPATH_FUNCTION float saturate(float value) { return clamp(value, 0.0F, 1.0F); }
WARPATH_FUNCTION float square(float value) { return value * value; }
WARPATH_FUNCTION float mix(float a, float b, float t) { return fmaf(t, b - a, a); }

// a x b - c x d within 1.5 ulps, and so with the right sign (Kahan; Jeannerod, Louvet and Muller 2013).
WARPATH_FUNCTION float difference_of_products(float a, float b, float c, float d) {
  const float rounded = c * d;
  return fmaf(a, b, -rounded) + fmaf(-c, d, rounded);
}

WARPATH_FUNCTION int count_bits(std::uint32_t word) {
#ifdef __CUDA_ARCH__
  return __popc(word);
#else
  return __builtin_popcount(word);
#endif
}

// The index of the highest set bit. `word` must not be zero.
WARPATH_FUNCTION std::uint32_t highest_bit(std::uint32_t word) {
#ifdef __CUDA_ARCH__
  asm("bfind.u32 %0, %0;" : "+r"(word));
  return word;
#else
  return 31 - __builtin_clz(word);
#endif
}

// Returns `word`, with `bits` set if a <= b. Written in C++, this costs the GPU one more instruction.
WARPATH_FUNCTION std::uint32_t with_bits_if_at_most(std::uint32_t word, std::uint32_t bits, std::int32_t a,
                                                    std::int32_t b) {
#ifdef __CUDA_ARCH__
  asm("{.reg .pred p; setp.le.s32 p, %2, %3; @p or.b32 %0, %0, %1;}" : "+r"(word) : "r"(bits), "r"(a), "r"(b));
  return word;
#else
  return a <= b ? word | bits : word;
#endif
}

// Byte i of the result is the byte of `word` that hexadecimal digit i of `order` names, from 0 to 3.
WARPATH_FUNCTION std::uint32_t permute_bytes(std::uint32_t word, std::uint32_t order) {
#ifdef __CUDA_ARCH__
  asm("prmt.b32 %0, %0, 0, %1;" : "+r"(word) : "r"(order));
  return word;
#else
  std::uint32_t result = 0;
  for (int i = 0; i < 4; ++i) result |= (word >> (8 * (order >> (4 * i) & 3U)) & 0xFFU) << (8 * i);
  return result;
#endif
}

// Returns addend + the dot product of the two 16-bit halves of `weights` with the lower (or `upper`) two bytes of
// `bytes`. On the GPU this is one instruction, which does not compete with comparisons for the integer pipe as a
// select, a shift and a mask would.
WARPATH_FUNCTION std::uint32_t add_two_bytes(std::uint32_t addend, std::uint32_t weights, std::uint32_t bytes,
                                             bool upper) {
#if __CUDA_ARCH__ >= 610
  return upper ? __dp2a_hi(weights, bytes, addend) : __dp2a_lo(weights, bytes, addend);
#else
  if (upper) bytes >>= 16;
  return addend + (weights & 0xFFFFU) * (bytes & 0xFFU) + (weights >> 16) * (bytes >> 8 & 0xFFU);
#endif
}

// Returns addend + one byte of `word`. It is volatile so that the compiler does not move it into a branch, which can
// then become a predicate.
template <int byte>
WARPATH_FUNCTION std::uint32_t add_byte(std::uint32_t addend, std::uint32_t word) {
#if __CUDA_ARCH__ >= 610
  asm volatile("dp4a.u32.u32 %0, %1, %2, %0;" : "+r"(addend) : "r"(word), "n"(1 << 8 * byte));
  return addend;
#else
  return addend + (word >> 8 * byte & 0xFFU);
#endif
}

// Returns `word`, and makes the GPU's compiler keep it in a register instead of recomputing it in every loop.
WARPATH_FUNCTION std::uint32_t keep_in_register(std::uint32_t word) {
#ifdef __CUDA_ARCH__
  asm volatile("" : "+r"(word));
#endif
  return word;
}

// Makes the GPU's compiler assume that `record` is read and changed here, so that it keeps no copy in registers.
template <typename Record>
WARPATH_FUNCTION void keep_in_memory([[maybe_unused]] Record& record) {
#ifdef __CUDA_ARCH__
  asm volatile("" ::"l"(&record) : "memory");
#endif
}

// `word` with its lowest byte replaced by the byte of `source` with that index.
WARPATH_FUNCTION std::uint32_t with_low_byte(std::uint32_t word, std::uint32_t source, int byte) {
#ifdef __CUDA_ARCH__
  return __byte_perm(word, source, 0x3214U + byte);
#else
  return (word & ~0xFFU) | ((source >> (8 * byte)) & 0xFFU);
#endif
}

}  // namespace warpath
