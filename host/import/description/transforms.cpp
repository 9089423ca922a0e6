#include "host/import/description/transforms.h"

namespace warpath::import {

Transform scaling_by(const Double3& factors) {
  return from_columns({factors[0], 0, 0}, {0, factors[1], 0}, {0, 0, factors[2]}, {});
}

Transform rotation_by(double degrees, const Double3& axis) {
  const double cosine = std::cos(degrees * std::numbers::pi / 180);
  const double sine = std::sin(degrees * std::numbers::pi / 180);
  const auto turned = [&](const Double3& a) {
    const Double3 along = axis * dot(axis, a);
    return along + (a - along) * cosine + cross(axis, a) * sine;
  };
  return from_columns(turned({1, 0, 0}), turned({0, 1, 0}), turned({0, 0, 1}), {});
}

std::optional<Transform> looking_at(const Double3& eye, const Double3& target, const Double3& up) {
  const Double3 forward = unit(target - eye);
  const Double3 side = unit(cross(up, forward));
  if (side == Double3{}) return std::nullopt;
  return from_columns(side, cross(forward, side), forward, eye);
}

Transform frame_around(const Double3& axis) {
  const auto [x, y, z] = axis;
  const double sign = std::copysign(1.0, z);
  const double scale = -1 / (sign + z);
  const Double3 first{1 + sign * x * x * scale, sign * x * y * scale, -sign * x};
  return from_columns(first, cross(axis, first), axis, {});
}

Transform inverse(const Transform& map) {
  const double scale = 1 / determinant(map);
  return scaling_by({scale, scale, scale}) * transposed(cofactors(map)) * translation_by(column(map, 3) * -1);
}

}  // namespace warpath::import
