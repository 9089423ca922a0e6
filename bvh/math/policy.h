// The two math policies. Every division, square root and transcendental function on a path goes through one of them.
//
// ExactMath uses only operations that IEEE 754 defines to the bit, so all devices agree. FastMath uses the GPU's
// special-function unit; on the CPU it is ExactMath.
#pragma once

#include "bvh/math/vector.h"

namespace warpath {

struct ExactMath {
  static constexpr bool hardware_textures = false;

  static WARPATH_FUNCTION float reciprocal(float x) { return 1.0F / x; }
  static WARPATH_FUNCTION float divide(float a, float b) { return a / b; }
  static WARPATH_FUNCTION float sqrt(float x) { return sqrtf(x); }
  static WARPATH_FUNCTION float reciprocal_sqrt(float x) { return 1.0F / sqrtf(x); }

  // Cosine and sine of 2 pi x `turns`, for turns from -1 to 1: Taylor series around the nearest quarter turn.
  static WARPATH_FUNCTION Vec2 on_circle(float turns) {
    const float quarters = rintf(4 * turns);
    const float x = fmaf(quarters, -0.25F, turns) * (2 * pi);
    const float x2 = x * x;
    const float sine =
        fmaf(x * x2, fmaf(x2, fmaf(x2, fmaf(x2, 1.0F / 362880, -1.0F / 5040), 1.0F / 120), -1.0F / 6), x);
    const float cosine = fmaf(x2, fmaf(x2, fmaf(x2, fmaf(x2, 1.0F / 40320, -1.0F / 720), 1.0F / 24), -0.5F), 1);
    const int quadrant = static_cast<int>(quarters);
    const Vec2 turned = (quadrant & 1) != 0 ? Vec2{-sine, cosine} : Vec2{cosine, sine};
    return (quadrant & 2) != 0 ? Vec2{-turned.x, -turned.y} : turned;
  }

  // For x up to 127. Results below 2^-126 are zero.
  static WARPATH_FUNCTION float exp2(float x) {
    if (!(x > -126)) return 0;
    const float whole = rintf(x);
    const float y = (x - whole) * 0.693147181F;
    const float tail = fmaf(y, fmaf(y, fmaf(y, 1.0F / 720, 1.0F / 120), 1.0F / 24), 1.0F / 6);
    return fmaf(y, fmaf(y, fmaf(y, tail, 0.5F), 1), 1) * bits_as<float>((static_cast<int>(whole) + 127) << 23);
  }

  // For normal, positive x: the series of the inverse hyperbolic tangent, on a mantissa around 1.
  static WARPATH_FUNCTION float log2(float x) {
    const int exponent = (bits_as<int>(x) - bits_as<int>(0.707106781F)) >> 23;
    const auto mantissa = bits_as<float>(bits_as<int>(x) - exponent * (1 << 23));
    const float s = (mantissa - 1) / (mantissa + 1);
    const float s2 = s * s;
    const float series = fmaf(s2, fmaf(s2, fmaf(s2, 1.0F / 7, 0.2F), 1.0F / 3), 1);
    return fmaf(s * series, 2.88539008F, static_cast<float>(exponent));
  }
};

#ifdef __CUDA_ARCH__
#define WARPATH_APPROXIMATE(instruction, x)                           \
  float result = 0;                                                   \
  asm(instruction ".approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x)); \
  return result
#endif

struct FastMath : ExactMath {
#ifdef __CUDA_ARCH__
  static constexpr bool hardware_textures = true;

  static WARPATH_FUNCTION float reciprocal(float x) { WARPATH_APPROXIMATE("rcp", x); }
  static WARPATH_FUNCTION float divide(float a, float b) { return a * reciprocal(b); }
  static WARPATH_FUNCTION float sqrt(float x) { WARPATH_APPROXIMATE("sqrt", x); }
  static WARPATH_FUNCTION float reciprocal_sqrt(float x) { WARPATH_APPROXIMATE("rsqrt", x); }
  static WARPATH_FUNCTION float exp2(float x) { WARPATH_APPROXIMATE("ex2", x); }
  static WARPATH_FUNCTION float log2(float x) { WARPATH_APPROXIMATE("lg2", x); }
  static WARPATH_FUNCTION Vec2 on_circle(float turns) { return {__cosf(turns * (2 * pi)), __sinf(turns * (2 * pi))}; }
#endif
};

template <typename Math>
WARPATH_FUNCTION Vec3 normalize(Vec3 v) {
  return v * Math::reciprocal_sqrt(dot(v, v));
}

// The square root, or zero if rounding has made `x` negative.
template <typename Math>
WARPATH_FUNCTION float safe_sqrt(float x) {
  return Math::sqrt(max(x, 0.0F));
}

// The angle of (x, y) in turns, from -1/2 to 1/2. The polynomial is Abramowitz and Stegun's 4.4.49.
template <typename Math>
WARPATH_FUNCTION float turns_of(float x, float y) {
  const float ratio = Math::divide(min(fabsf(x), fabsf(y)), max(max(fabsf(x), fabsf(y)), 1e-30F));
  const float r2 = ratio * ratio;
  float series = fmaf(r2, fmaf(r2, fmaf(r2, 0.0028662257F, -0.0161657367F), 0.0429096138F), -0.0752896400F);
  series = fmaf(r2, fmaf(r2, fmaf(r2, fmaf(r2, series, 0.1065626393F), -0.1420889944F), 0.1999355085F), -0.3333314528F);
  float turns = fmaf(series * r2, ratio, ratio) * (0.5F * inverse_pi);
  if (fabsf(y) > fabsf(x)) turns = 0.25F - turns;
  if (x < 0) turns = 0.5F - turns;
  return y < 0 ? -turns : turns;
}

}  // namespace warpath
