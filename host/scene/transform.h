// Vectors and affine maps in double precision, on the public header's plain arrays.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

#include <warpath/scene.h>

namespace warpath {

inline constexpr double degree = std::numbers::pi / 180;

template <std::size_t Size>
Double3 widen(const std::array<float, Size>& a) {
  return {a[0], a[1], a[2]};
}
inline Float3 narrow(const Double3& a) {
  return {static_cast<float>(a[0]), static_cast<float>(a[1]), static_cast<float>(a[2])};
}

template <typename Number, std::size_t Size>
bool is_finite(const std::array<Number, Size>& a) {
  return std::ranges::all_of(a, [](Number x) { return std::isfinite(x); });
}

inline Double3 operator+(const Double3& a, const Double3& b) { return {a[0] + b[0], a[1] + b[1], a[2] + b[2]}; }
inline Double3 operator-(const Double3& a, const Double3& b) { return {a[0] - b[0], a[1] - b[1], a[2] - b[2]}; }
inline Double3 operator*(const Double3& a, double scale) { return {a[0] * scale, a[1] * scale, a[2] * scale}; }
inline double dot(const Double3& a, const Double3& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
inline double length(const Double3& a) { return std::sqrt(dot(a, a)); }
inline Double3 cross(const Double3& a, const Double3& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

// Zero if `a` has no direction.
inline Double3 unit(const Double3& a) {
  const double size = length(a);
  return size > 0 && std::isfinite(size) ? a * (1 / size) : Double3{};
}

// The unit vector along what is left of `a` across the unit `axis`.
inline Double3 unit_across(const Double3& a, const Double3& axis) { return unit(a - axis * dot(a, axis)); }

inline Double3 column(const Transform& map, std::size_t index) {
  return {map.rows[0][index], map.rows[1][index], map.rows[2][index]};
}

inline Transform from_columns(const Double3& x, const Double3& y, const Double3& z, const Double3& origin) {
  Transform map;
  for (std::size_t row = 0; row < 3; ++row) map.rows[row] = {x[row], y[row], z[row], origin[row]};
  return map;
}

inline Transform translation_by(const Double3& offset) { return from_columns({1, 0, 0}, {0, 1, 0}, {0, 0, 1}, offset); }

inline Transform z_up_to_y_up() { return from_columns({1, 0, 0}, {0, 0, -1}, {0, 1, 0}, {}); }

// The same map, with its results measured from `origin`.
inline Transform relative_to(const Double3& origin, const Transform& map) {
  return from_columns(column(map, 0), column(map, 1), column(map, 2), column(map, 3) - origin);
}

inline Double3 map_vector(const Transform& map, const Double3& a) {
  return column(map, 0) * a[0] + column(map, 1) * a[1] + column(map, 2) * a[2];
}
inline Double3 map_point(const Transform& map, const Double3& a) { return map_vector(map, a) + column(map, 3); }

inline Transform operator*(const Transform& outer, const Transform& inner) {
  return from_columns(map_vector(outer, column(inner, 0)), map_vector(outer, column(inner, 1)),
                      map_vector(outer, column(inner, 2)), map_point(outer, column(inner, 3)));
}

inline Double3 position_of(const Light& light) { return widen(light.position) + light.offset; }

inline void set_position(Light& light, const Double3& position) {
  light.position = narrow(position);
  light.offset = position - widen(light.position);
}

// Of its linear part, with no translation. It inverts a rotation.
inline Transform transposed(const Transform& map) {
  const auto row = [&](std::size_t i) { return Double3{map.rows[i][0], map.rows[i][1], map.rows[i][2]}; };
  return from_columns(row(0), row(1), row(2), {});
}

inline double determinant(const Transform& map) { return dot(column(map, 0), cross(column(map, 1), column(map, 2))); }

// The inverse transpose times the determinant, which a singular map has too.
inline Transform cofactors(const Transform& map) {
  return from_columns(cross(column(map, 1), column(map, 2)), cross(column(map, 2), column(map, 0)),
                      cross(column(map, 0), column(map, 1)), {});
}

inline Double3 map_normal(const Transform& map, const Double3& normal) {
  return unit(map_vector(cofactors(map), normal)) * (determinant(map) < 0 ? -1 : 1);
}

}  // namespace warpath
