// OpenCV's model of lens distortion: a rational radial factor, and Brown and Conrady's tangential terms. Points lie on
// the plane at depth 1, with +Y down.
#pragma once

#include "bvh/math/policy.h"

namespace warpath {

// With the map's Jacobian there, which is symmetric.
struct DistortedPoint {
  Vec2 point;
  float xx, xy, yy;

  WARPATH_FUNCTION float determinant() const { return fmaf(xx, yy, -xy * xy); }
};

struct LensDistortion {
  float k1, k2, p1, p2, k3, k4, k5, k6;

  // From eight coefficients in that order.
  static WARPATH_FUNCTION LensDistortion of(const double* values) {
    const auto at = [&](int index) { return static_cast<float>(values[index]); };
    return {at(0), at(1), at(2), at(3), at(4), at(5), at(6), at(7)};
  }

  template <typename Math>
  WARPATH_FUNCTION DistortedPoint distort(Vec2 ideal) const {
    const float x = ideal.x;
    const float y = ideal.y;
    const float r2 = fmaf(x, x, y * y);
    const float scale = Math::reciprocal(fmaf(r2, fmaf(r2, fmaf(r2, k6, k5), k4), 1));
    const float radial = fmaf(r2, fmaf(r2, fmaf(r2, k3, k2), k1), 1) * scale;
    // Twice the derivative of `radial` by r2.
    const float slope =
        2 * scale * fmaf(-radial, fmaf(r2, fmaf(r2, 3 * k6, 2 * k5), k4), fmaf(r2, fmaf(r2, 3 * k3, 2 * k2), k1));
    const float factor = fmaf(2, fmaf(p2, x, p1 * y), radial);
    return {{fmaf(x, factor, p2 * r2), fmaf(y, factor, p1 * r2)},
            fmaf(x, fmaf(x, slope, 4 * p2), factor),
            fmaf(x * y, slope, 2 * fmaf(p1, x, p2 * y)),
            fmaf(y, fmaf(y, slope, 4 * p1), factor)};
  }

  // The point that distort() takes to `target`, by Newton's method from the axis. A step is halved until it comes
  // nearer and stays where the map is not folded. If there is no such point, the result is the nearest that was found.
  template <typename Math>
  WARPATH_FUNCTION Vec2 undistort(Vec2 target) const {
    constexpr int max_steps = 40;
    Vec2 point{0, 0};
    Vec2 step = target;
    float error = fmaf(target.x, target.x, target.y * target.y);
    const float tolerance = error * 0x1p-40F;
#pragma unroll 1
    for (int count = 0; count < max_steps; ++count) {
      const Vec2 tried{point.x + step.x, point.y + step.y};
      if (fmaf(step.x, step.x, step.y * step.y) <= tolerance) return tried;
      const DistortedPoint at = distort<Math>(tried);
      const Vec2 miss{target.x - at.point.x, target.y - at.point.y};
      const float tried_error = fmaf(miss.x, miss.x, miss.y * miss.y);
      if (tried_error < error && at.determinant() > 0 && at.xx > 0) {
        const float scale = Math::reciprocal(at.determinant());
        point = tried;
        error = tried_error;
        step = {fmaf(at.yy, miss.x, -at.xy * miss.y) * scale, fmaf(at.xx, miss.y, -at.xy * miss.x) * scale};
      } else {
        step = {0.5F * step.x, 0.5F * step.y};
      }
    }
    return point;
  }
};

}  // namespace warpath
