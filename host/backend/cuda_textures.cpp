#include "host/backend/cuda_textures.h"

#include <map>

#include "host/backend/cuda_calls.h"

namespace warpath {
namespace {

Holding upload_image(const TextureRecord& record, const std::uint8_t* texels, Ledger& ledger) {
  const bool floats = record.format == TexelFormat::float32;
  const int bits = floats ? 32 : record.format == TexelFormat::linear16 ? 16 : 8;
  const cudaChannelFormatDesc format{bits, bits, bits, bits,
                                     floats ? cudaChannelFormatKindFloat : cudaChannelFormatKindUnsigned};
  const std::size_t row_bytes = std::size_t{record.width} * 4 * bits / 8;
  cudaArray_t array = nullptr;
  check(cudaMallocArray(&array, &format, record.width, record.height), "making room for a texture");
  Holding image =
      ledger.hold(array, row_bytes * record.height, [](void* held) { cudaFreeArray(static_cast<cudaArray_t>(held)); });
  check(cudaMemcpy2DToArray(array, 0, 0, texels + record.image, row_bytes, row_bytes, record.height,
                            cudaMemcpyHostToDevice),
        "receiving a texture");
  return image;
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

std::vector<Holding> bind_cuda_textures(std::span<TextureRecord> records, std::span<const std::uint8_t> texels,
                                        Ledger& ledger) {
  std::map<std::uint64_t, Holding> images;
  std::vector<Holding> objects;
  for (TextureRecord& record : records) {
    Holding& image = images[record.image];
    if (!image) image = upload_image(record, texels.data(), ledger);
    record.image = make_object(record, static_cast<cudaArray_t>(image.get()));
    // The deleter keeps the image alive for as long as its object.
    objects.emplace_back(nullptr, [image, object = record.image](void*) { cudaDestroyTextureObject(object); });
  }
  return objects;
}

}  // namespace warpath
