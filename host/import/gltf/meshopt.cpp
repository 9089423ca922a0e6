#include "host/import/gltf/meshopt.h"

#include <meshoptimizer.h>

#include "host/import/limits.h"

namespace warpath::import::gltf {
namespace {

// The library only asserts what it needs of counts and strides, so they are checked here.
auto choose_decoder(const Value& compression, std::size_t count, std::size_t stride) {
  const std::string mode = compression["mode"].text();
  const bool index_stride = stride == 2 || stride == 4;
  if (mode == "ATTRIBUTES" && stride % 4 == 0) return &meshopt_decodeVertexBuffer;
  using Decoder = decltype(&meshopt_decodeVertexBuffer);
  if (mode == "TRIANGLES" && index_stride && count % 3 == 0) return Decoder{meshopt_decodeIndexBuffer};
  if (mode == "INDICES" && index_stride) return Decoder{meshopt_decodeIndexSequence};
  compression.fail("has a mode that does not fit its count and stride");
}

void undo_filter(const Value& filter, void* data, std::size_t count, std::size_t stride) {
  const std::string& name = filter.text();
  const bool four_components = stride == 4 || stride == 8;
  if (name.empty() || name == "NONE") return;
  if (name == "OCTAHEDRAL" && four_components) return meshopt_decodeFilterOct(data, count, stride);
  if (name == "QUATERNION" && stride == 8) return meshopt_decodeFilterQuat(data, count, stride);
  if (name == "EXPONENTIAL" && stride % 4 == 0) return meshopt_decodeFilterExp(data, count, stride);
  if (name == "COLOR" && four_components) return meshopt_decodeFilterColor(data, count, stride);
  filter.fail("is unknown or does not fit its stride");
}

}  // namespace

Value meshopt_compression(const Value& view) {
  const Value ratified = view.extension("KHR_meshopt_compression");
  return ratified ? ratified : view.extension("EXT_meshopt_compression");
}

std::uint64_t meshopt_size(const Value& compression) {
  const std::uint64_t stride = compression["byteStride"].whole();
  if (stride == 0 || stride > 256) compression["byteStride"].fail("must be from 1 to 256");
  const std::uint64_t size = compression["count"].whole() * stride;
  decompressed_limit.check(size);
  return size;
}

std::string decode_meshopt(const Value& compression, std::string_view bytes) {
  const std::size_t count = compression["count"].whole();
  const std::size_t stride = compression["byteStride"].whole();
  const auto decode = choose_decoder(compression, count, stride);
  // Two bits of header stand for at most one byte of each of 256 vertices.
  constexpr std::size_t best_ratio = 1024;
  if (count * stride / best_ratio > bytes.size()) compression.fail("holds too few bytes for its count");
  std::string decoded(count * stride, '\0');
  if (decode(decoded.data(), count, stride, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size()) != 0) {
    compression.fail("holds damaged data");
  }
  undo_filter(compression["filter"], decoded.data(), count, stride);
  return decoded;
}

}  // namespace warpath::import::gltf
