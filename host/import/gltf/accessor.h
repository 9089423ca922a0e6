// A typed, bounds-checked array in a glTF buffer: plain, interleaved, quantised or sparse.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "host/import/gltf/document.h"
#include "host/import/parallel.h"

namespace warpath::import::gltf {

class Accessor {
 public:
  // The accessor that `index` refers to.
  Accessor(const Document& document, const Value& index);
  // The same, with its elements taken from tightly packed `bytes` of its own type, not from a buffer view.
  Accessor(const Document& document, const Value& index, std::string bytes);

  // With glTF's codes.
  enum class Component { int8 = 5120, uint8 = 5121, int16 = 5122, uint16 = 5123, uint32 = 5125, float32 = 5126 };

  struct Layout {
    Component component = Component::float32;
    std::size_t components = 1;

    explicit Layout(const Value& accessor);
    Layout(Component type, std::size_t count) : component(type), components(count) {}
    std::size_t size() const;
  };

  std::size_t count() const { return count_; }
  std::size_t components() const { return layout_.components; }

  // The elements at the given indices, which must have from `least` to `Size` components. Missing ones are 1.
  template <std::size_t Size>
  std::vector<std::array<float, Size>> gather(std::span<const std::uint32_t> selection,
                                              std::size_t least = Size) const {
    require_components(least, Size);
    auto elements = make_array<std::array<float, Size>>(selection.size());
    convert(selection, reinterpret_cast<float*>(elements.data()), Size);
    return elements;
  }

  // All the elements, which must be unsigned scalars.
  std::vector<std::uint32_t> indices() const;
  // The same, as many as fill `out`, which is no longer than count().
  void copy_indices(std::span<std::uint32_t> out) const;

 private:
  Accessor(const Document& document, Value source, Layout layout, std::size_t count);

  void bind(const Document& document);
  void apply_sparse(const Document& document, const Value& sparse);
  void require_components(std::size_t least, std::size_t most) const;
  void convert(std::span<const std::uint32_t> selection, float* out, std::size_t width) const;

  Value source_;
  Layout layout_;
  std::size_t count_ = 0;
  std::size_t stride_ = 0;
  const char* data_ = nullptr;
  std::shared_ptr<const std::string> storage_;  // of the data, unless the document holds it
};

// 0, 1, ..., count - 1.
std::vector<std::uint32_t> all_indices(std::size_t count);

}  // namespace warpath::import::gltf
