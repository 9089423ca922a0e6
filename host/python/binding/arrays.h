// Between numpy's arrays and vectors.
#pragma once

#include <cstring>
#include <initializer_list>
#include <vector>

#include "host/python/binding/module.h"

namespace warpath::python {

template <typename Number>
using Input = nb::ndarray<const Number, nb::c_contig, nb::device::cpu>;

// `Item` is a number, or a std::array of them to any depth.
template <typename Item, typename Array>
std::vector<Item> to_vector(const Array& array) {
  std::vector<Item> items(array.nbytes() / sizeof(Item));
  if (!items.empty()) std::memcpy(items.data(), array.data(), items.size() * sizeof(Item));
  return items;
}

// The array takes the items over.
template <typename Number, typename Item>
nb::object to_numpy(std::vector<Item> items, std::initializer_list<std::size_t> shape) {
  auto* kept = new std::vector<Item>(std::move(items));
  const nb::capsule owner(kept, [](void* freed) noexcept { delete static_cast<std::vector<Item>*>(freed); });
  return nb::cast(nb::ndarray<nb::numpy>(kept->data(), shape, owner, {}, nb::dtype<Number>()));
}

}  // namespace warpath::python
