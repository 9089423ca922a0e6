// The median. Of an even number of values, it is the higher of the middle two.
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
