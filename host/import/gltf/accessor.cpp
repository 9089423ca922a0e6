#include "host/import/gltf/accessor.h"

#include <algorithm>
#include <cstring>
#include <limits>
#include <numeric>

#include "host/import/limits.h"

namespace warpath::import::gltf {
namespace {

using Component = Accessor::Component;

// Calls `use` with a zero of the component's C++ type.
template <typename Use>
auto with_type(Component component, const Use& use) {
  switch (component) {
    case Component::int8:
      return use(std::int8_t{});
    case Component::uint8:
      return use(std::uint8_t{});
    case Component::int16:
      return use(std::int16_t{});
    case Component::uint16:
      return use(std::uint16_t{});
    case Component::uint32:
      return use(std::uint32_t{});
    default:
      return use(float{});
  }
}

// Buffers need not be aligned.
template <typename Number>
Number load(const char* bytes) {
  Number number;
  std::memcpy(&number, bytes, sizeof number);
  return number;
}

template <typename Number>
float to_float(Number number, bool normalized) {
  if (!normalized || std::is_floating_point_v<Number>) return number;
  return std::max(static_cast<float>(number) / static_cast<float>(std::numeric_limits<Number>::max()), -1.0F);
}

Component read_component(const Value& code) {
  const std::uint64_t number = code.whole();
  if (number < 5120 || number > 5126 || number == 5124) code.fail("is not a known type");
  return static_cast<Component>(number);
}

std::size_t read_components(const Value& type) {
  constexpr auto known = std::to_array<std::pair<std::string_view, std::size_t>>(
      {{"SCALAR", 1}, {"VEC2", 2}, {"VEC3", 3}, {"VEC4", 4}, {"MAT4", 16}});
  for (const auto& [name, components] : known) {
    if (type.text() == name) return components;
  }
  type.fail("is not a type that a mesh can use");
}

}  // namespace

Accessor::Layout::Layout(const Value& accessor)
    : Layout(read_component(accessor["componentType"]), read_components(accessor["type"])) {}

std::size_t Accessor::Layout::size() const {
  return components * with_type(component, [](auto zero) { return sizeof zero; });
}

Accessor::Accessor(const Document& document, const Value& index)
    : source_(index.item_of(document["accessors"])), layout_(source_), count_(source_["count"].whole()) {
  if (source_["bufferView"]) {
    bind(document);
  } else {
    static constexpr std::array<char, 64> zeros{};
    data_ = zeros.data();
  }
  vertex_limit.check(count_);
  if (const Value sparse = source_["sparse"]) apply_sparse(document, sparse);
}

Accessor::Accessor(const Document& document, const Value& index, std::string bytes)
    : source_(index.item_of(document["accessors"])),
      layout_(source_),
      count_(bytes.size() / layout_.size()),
      stride_(layout_.size()),
      storage_(std::make_shared<const std::string>(std::move(bytes))) {
  data_ = storage_->data();
}

Accessor::Accessor(const Document& document, Value source, Layout layout, std::size_t count)
    : source_(std::move(source)), layout_(layout), count_(count) {
  bind(document);
}

void Accessor::bind(const Document& document) {
  const std::string_view bytes = document.view(source_["bufferView"]);
  const Value stride = source_["bufferView"].item_of(document["bufferViews"])["byteStride"];
  stride_ = stride.whole(0) == 0 ? layout_.size() : stride.whole();
  if (stride_ < layout_.size() || stride_ > 256) stride.fail("does not fit " + source_.path());
  const std::uint64_t offset = source_["byteOffset"].whole(0);
  const std::uint64_t extent = count_ == 0 ? 0 : (count_ - 1) * stride_ + layout_.size();
  if (offset + extent > bytes.size()) source_.fail("reaches outside its buffer view");
  data_ = bytes.data() + offset;
}

void Accessor::apply_sparse(const Document& document, const Value& sparse) {
  const std::size_t changes = sparse["count"].whole();
  const Accessor targets(document, sparse["indices"], {read_component(sparse["indices"]["componentType"]), 1}, changes);
  const Accessor values(document, sparse["values"], layout_, changes);
  const std::size_t size = layout_.size();
  decompressed_limit.check(count_ * size);
  std::string dense(count_ * size, '\0');
  for (std::size_t i = 0; i < count_; ++i) std::memcpy(&dense[i * size], data_ + i * stride_, size);
  const char* value = values.data_;
  for (const std::uint32_t item : targets.indices()) {
    if (item >= count_) sparse.fail("changes an element past the accessor's end");
    std::memcpy(&dense[item * size], value, size);
    value += values.stride_;
  }
  storage_ = std::make_shared<const std::string>(std::move(dense));
  data_ = storage_->data();
  stride_ = size;
}

void Accessor::require_components(std::size_t least, std::size_t most) const {
  if (layout_.components < least || layout_.components > most) source_.fail("has the wrong type for its use");
}

void Accessor::convert(std::span<const std::uint32_t> selection, float* out, std::size_t width) const {
  const bool normalized = source_["normalized"].flag(false);
  for_each_block(selection.size(), [&](std::size_t first, std::size_t end) {
    float* next = out + first * width;
    with_type(layout_.component, [&]<typename Number>(Number) {
      for (const std::uint32_t item : selection.subspan(first, end - first)) {
        if (item >= count_) source_.fail(fmt::format("has {} elements, but element {} is used", count_, item));
        const char* element = data_ + item * stride_;
        for (std::size_t i = 0; i < width; ++i) {
          *next++ = i < layout_.components ? to_float(load<Number>(element + i * sizeof(Number)), normalized) : 1;
        }
      }
    });
  });
}

void Accessor::copy_indices(std::span<std::uint32_t> out) const {
  require_components(1, 1);
  for_each_block(out.size(), [&](std::size_t first, std::size_t end) {
    with_type(layout_.component, [&]<typename Number>(Number) {
      if constexpr (std::is_unsigned_v<Number>) {
        for (std::size_t i = first; i < end; ++i) out[i] = load<Number>(data_ + i * stride_);
      } else {
        source_.fail("holds indices, which must be unsigned integers");
      }
    });
  });
}

std::vector<std::uint32_t> Accessor::indices() const {
  std::vector<std::uint32_t> all(count_);
  copy_indices(all);
  return all;
}

std::vector<std::uint32_t> all_indices(std::size_t count) {
  auto selection = make_array<std::uint32_t>(count);
  std::iota(selection.begin(), selection.end(), 0);
  return selection;
}

}  // namespace warpath::import::gltf
