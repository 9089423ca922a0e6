// A warp fetches from one texture object at a time, and waits for each in turn. So images of one size become layers of
// one array, and their textures share an object wherever they can.
#include "host/backend/cuda_textures.h"

#include <map>
#include <tuple>

#include "host/backend/cuda_calls.h"
#include "host/backend/current_gpu.h"

namespace warpath {
namespace {

// CUDA's limit on every GPU.
constexpr std::size_t max_layers = 2048;

struct Shape {
  std::uint32_t width, height;
  int bits;  // of a channel

  auto operator<=>(const Shape&) const = default;
};

Shape shape_of(const TextureRecord& record) {
  const int bits = record.format == TexelFormat::float32 ? 32 : record.format == TexelFormat::linear16 ? 16 : 8;
  return {record.width, record.height, bits};
}

// `images` are offsets in `texels`.
Allocation upload_layers(Shape shape, std::span<const std::uint64_t> images, const std::uint8_t* texels,
                         const TextureTarget& target) {
  const auto [width, height, bits] = shape;
  const cudaChannelFormatDesc format{bits, bits, bits, bits,
                                     bits == 32 ? cudaChannelFormatKindFloat : cudaChannelFormatKindUnsigned};
  const std::size_t row_bytes = std::size_t{width} * 4 * bits / 8;
  cudaArray_t array = nullptr;
  check(cudaMalloc3DArray(&array, &format, {width, height, images.size()}, cudaArrayLayered), "allocating a texture");
  Allocation layers =
      target.memory.track(array, row_bytes * height * images.size(), [gpu = target.gpu](void* released) {
        const CurrentGpu current(gpu);
        cudaFreeArray(static_cast<cudaArray_t>(released));
      });
  for (std::size_t layer = 0; layer < images.size(); ++layer) {
    const cudaMemcpy3DParms copy{
        .srcPtr = {const_cast<std::uint8_t*>(texels) + images[layer], row_bytes, width, height},
        .dstArray = array,
        .dstPos = {0, 0, layer},
        .extent = {width, height, 1},
        .kind = cudaMemcpyHostToDevice};
    check(cudaMemcpy3DAsync(&copy, target.stream), "uploading a texture");
  }
  check(cudaStreamSynchronize(target.stream), "uploading a texture");
  return layers;
}

struct Place {
  Allocation array;
  std::uint16_t layer = 0;
};

// By each image's offset in `texels`.
std::map<std::uint64_t, Place> upload_images(std::span<const TextureRecord> records, const std::uint8_t* texels,
                                             const TextureTarget& target) {
  std::map<std::uint64_t, Place> places;
  std::map<Shape, std::vector<std::uint64_t>> alike;
  for (const TextureRecord& record : records) {
    if (places.try_emplace(record.image).second) alike[shape_of(record)].push_back(record.image);
  }
  for (const auto& [shape, all] : alike) {
    for (std::size_t first = 0; first < all.size(); first += max_layers) {
      const auto images = std::span(all).subspan(first, std::min(max_layers, all.size() - first));
      const Allocation array = upload_layers(shape, images, texels, target);
      for (std::size_t layer = 0; layer < images.size(); ++layer) {
        places[images[layer]] = {array, static_cast<std::uint16_t>(layer)};
      }
    }
  }
  return places;
}

cudaTextureAddressMode address_mode(TexelWrap wrap) {
  if (wrap == TexelWrap::repeat) return cudaAddressModeWrap;
  return wrap == TexelWrap::clamp ? cudaAddressModeClamp : cudaAddressModeMirror;
}

cudaTextureObject_t make_object(const TextureRecord& record, cudaArray_t array) {
  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypeArray;
  resource.res.array.array = array;
  cudaTextureDesc description{};
  description.addressMode[0] = address_mode(record.wrap_u);
  description.addressMode[1] = address_mode(record.wrap_v);
  description.filterMode = record.nearest ? cudaFilterModePoint : cudaFilterModeLinear;
  description.readMode = record.format == TexelFormat::float32 ? cudaReadModeElementType : cudaReadModeNormalizedFloat;
  description.sRGB = record.format == TexelFormat::srgb8 ? 1 : 0;
  description.normalizedCoords = 1;
  cudaTextureObject_t object = 0;
  check(cudaCreateTextureObject(&object, &resource, &description, nullptr), "binding a texture");
  return object;
}

}  // namespace

std::vector<Allocation> bind_cuda_textures(std::span<TextureRecord> records, std::span<const std::uint8_t> texels,
                                           const TextureTarget& target) {
  const std::map<std::uint64_t, Place> places = upload_images(records, texels.data(), target);
  std::map<std::tuple<void*, TexelFormat, TexelWrap, TexelWrap, bool>, cudaTextureObject_t> known;
  std::vector<Allocation> objects;
  for (TextureRecord& record : records) {
    const Place& place = places.at(record.image);
    cudaTextureObject_t& object =
        known[{place.array.get(), record.format, record.wrap_u, record.wrap_v, record.nearest}];
    if (object == 0) {
      object = make_object(record, static_cast<cudaArray_t>(place.array.get()));
      // The deleter keeps the array alive for as long as its object. An object's handle is valid only on its own GPU.
      objects.emplace_back(nullptr, [array = place.array, object, gpu = target.gpu](void*) {
        const CurrentGpu current(gpu);
        cudaDestroyTextureObject(object);
      });
    }
    record.image = object;
    record.layer = place.layer;
  }
  return objects;
}

}  // namespace warpath
