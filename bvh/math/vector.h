// Small vectors of floats. Division and square roots are in policy.h, since they depend on the math policy.
#pragma once

#include "bvh/math/scalar.h"

namespace warpath {

struct Vec2 {
  float x, y;
};

struct Vec3 {
  float x, y, z;

  WARPATH_FUNCTION float operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
};

struct alignas(16) Vec4 {
  float x, y, z, w;

  WARPATH_FUNCTION Vec3 xyz() const { return {x, y, z}; }
};

WARPATH_FUNCTION Vec3 splat(float value) { return {value, value, value}; }
WARPATH_FUNCTION Vec3 operator-(Vec3 a) { return {-a.x, -a.y, -a.z}; }
WARPATH_FUNCTION Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
WARPATH_FUNCTION Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
WARPATH_FUNCTION Vec3 operator*(Vec3 a, Vec3 b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
WARPATH_FUNCTION Vec3 operator*(Vec3 a, float scale) { return {a.x * scale, a.y * scale, a.z * scale}; }
WARPATH_FUNCTION Vec3& operator+=(Vec3& a, Vec3 b) { return a = a + b; }
WARPATH_FUNCTION Vec3& operator*=(Vec3& a, Vec3 b) { return a = a * b; }
WARPATH_FUNCTION Vec3& operator*=(Vec3& a, float scale) { return a = a * scale; }

WARPATH_FUNCTION Vec3 min(Vec3 a, Vec3 b) { return {min(a.x, b.x), min(a.y, b.y), min(a.z, b.z)}; }
WARPATH_FUNCTION Vec3 max(Vec3 a, Vec3 b) { return {max(a.x, b.x), max(a.y, b.y), max(a.z, b.z)}; }
WARPATH_FUNCTION Vec3 abs(Vec3 a) { return {fabsf(a.x), fabsf(a.y), fabsf(a.z)}; }
WARPATH_FUNCTION float max_component(Vec3 a) { return max(max(a.x, a.y), a.z); }
WARPATH_FUNCTION float mean(Vec3 a) { return (a.x + a.y + a.z) * (1.0F / 3); }

// a x b + c, fused.
WARPATH_FUNCTION Vec3 madd(Vec3 a, Vec3 b, Vec3 c) {
  return {fmaf(a.x, b.x, c.x), fmaf(a.y, b.y, c.y), fmaf(a.z, b.z, c.z)};
}
WARPATH_FUNCTION Vec3 madd(Vec3 a, float b, Vec3 c) { return madd(a, splat(b), c); }

WARPATH_FUNCTION Vec3 mix(Vec3 a, Vec3 b, float t) { return madd(b - a, t, a); }
WARPATH_FUNCTION Vec4 mix(Vec4 a, Vec4 b, float t) {
  return {mix(a.x, b.x, t), mix(a.y, b.y, t), mix(a.z, b.z, t), mix(a.w, b.w, t)};
}

WARPATH_FUNCTION float dot(Vec3 a, Vec3 b) { return fmaf(a.x, b.x, fmaf(a.y, b.y, a.z * b.z)); }

WARPATH_FUNCTION Vec3 cross(Vec3 a, Vec3 b) {
  return {fmaf(a.y, b.z, -(a.z * b.y)), fmaf(a.z, b.x, -(a.x * b.z)), fmaf(a.x, b.y, -(a.y * b.x))};
}

// Accurate also for nearly parallel vectors, such as a sliver's edges.
WARPATH_FUNCTION Vec3 accurate_cross(Vec3 a, Vec3 b) {
  return {difference_of_products(a.y, b.z, a.z, b.y), difference_of_products(a.z, b.x, a.x, b.z),
          difference_of_products(a.x, b.y, a.y, b.x)};
}

// A 3x3 matrix by rows.
struct Matrix3 {
  Vec3 x, y, z;
};

WARPATH_FUNCTION Vec3 operator*(const Matrix3& m, Vec3 v) { return {dot(m.x, v), dot(m.y, v), dot(m.z, v)}; }
WARPATH_FUNCTION Vec3 transposed_times(const Matrix3& m, Vec3 v) { return madd(m.x, v.x, madd(m.y, v.y, m.z * v.z)); }
WARPATH_FUNCTION Matrix3 abs(const Matrix3& m) { return {abs(m.x), abs(m.y), abs(m.z)}; }

}  // namespace warpath
