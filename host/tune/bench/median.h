// The middle of some values: of an even number, the higher of the two.
#pragma once

#include <algorithm>
#include <vector>

namespace warpath {

template <typename Value>
Value median(std::vector<Value> values) {
  const auto middle = values.begin() + static_cast<std::ptrdiff_t>(values.size() / 2);
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

}  // namespace warpath
