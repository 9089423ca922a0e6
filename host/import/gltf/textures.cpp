#include "host/import/gltf/textures.h"

#include <cmath>

namespace warpath::import::gltf {
namespace {

// OpenGL's codes.
constexpr std::uint64_t clamp_to_edge = 33071;
constexpr std::uint64_t mirrored_repeat = 33648;
constexpr std::uint64_t nearest_filter = 9728;

Wrap read_wrap(const Value& code) {
  if (code.whole(0) == clamp_to_edge) return Wrap::clamp;
  return code.whole(0) == mirrored_repeat ? Wrap::mirror : Wrap::repeat;
}

// Scale, then rotation, then offset. As v runs down, the rotation turns the coordinates anticlockwise in the image.
std::array<float, 6> read_transform(const Value& transform) {
  const Float2 offset = transform["offset"].numbers(Float2{0, 0});
  const Float2 scale = transform["scale"].numbers(Float2{1, 1});
  const double angle = transform["rotation"].number(0);
  const auto cosine = static_cast<float>(std::cos(angle));
  const auto sine = static_cast<float>(std::sin(angle));
  return {cosine * scale[0], sine * scale[1], offset[0], -sine * scale[0], cosine * scale[1], offset[1]};
}

}  // namespace

std::optional<Texture> TextureReader::read(const Value& reference) {
  if (!reference) return std::nullopt;
  const Value source = reference["index"].item_of(document_["textures"]);
  const Value webp = source.extension("EXT_texture_webp")["source"];
  const Value image_index = webp ? webp : source["source"];
  if (!image_index) {
    warnings_.add(source.path() + " has no image in a format that is read, and is left out");
    return std::nullopt;
  }
  const auto [entry, added] = bitmap_of_image_.try_emplace(image_index.index_in(document_["images"]));
  if (added) entry->second = queue_image(document_["images"].at(entry->first));
  if (!entry->second) return std::nullopt;

  Texture texture;
  if (const Value index = source["sampler"]) {
    const Value sampler = index.item_of(document_["samplers"]);
    texture.wrap_u = read_wrap(sampler["wrapS"]);
    texture.wrap_v = read_wrap(sampler["wrapT"]);
    texture.nearest = sampler["magFilter"].whole(0) == nearest_filter;
  }
  const Value transform = reference.extension("KHR_texture_transform");
  texture.uv_set = transform["texCoord"].whole(reference["texCoord"].whole(0));
  if (transform) texture.uv_transform = read_transform(transform);
  return queue_.bind(*entry->second, texture);
}

std::optional<std::uint32_t> TextureReader::queue_image(const Value& image) {
  const std::string name = image["name"].text().empty() ? image.path() : image["name"].text();
  const Value uri = image["uri"];
  if (!uri) return queue_.add_bytes(name, {document_.view(image["bufferView"])});
  if (std::optional<std::string> bytes = decode_data_uri(uri)) return queue_.add_bytes(name, share(std::move(*bytes)));
  return queue_.add_file({document_.folder()}, uri.text());
}

}  // namespace warpath::import::gltf
