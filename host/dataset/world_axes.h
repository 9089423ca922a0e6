// Between the renderer's world, which has +Y up, and that of DatasetRequest::z_up_world. Both ways are exact.
#pragma once

#include <array>

namespace warpath::dataset {

template <typename Real>
std::array<Real, 3> to_z_up(const std::array<Real, 3>& v) {
  return {v[0], 0 - v[2], v[1]};
}

template <typename Real>
std::array<Real, 3> to_y_up(const std::array<Real, 3>& v) {
  return {v[0], v[2], 0 - v[1]};
}

}  // namespace warpath::dataset
