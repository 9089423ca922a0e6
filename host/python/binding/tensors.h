// A DeviceArray as Python holds it.
#pragma once

#include <warpath/frames.h>

#include "host/python/binding/module.h"

namespace warpath::python {

struct Tensor {
  explicit Tensor(DeviceArray owned);

  std::shared_ptr<const DeviceArray> array;
};

// Memory of the caller's, which must outlive the result. `argument` is for messages.
DeviceArray borrow(const nb::ndarray<>& tensor, const std::string& argument);

}  // namespace warpath::python
