// glTF's texture references, with their samplers and transforms, and the images behind them.
#pragma once

#include <map>
#include <optional>

#include <warpath/scene.h>

#include "host/import/gltf/document.h"
#include "host/import/textures/bitmap_queue.h"

namespace warpath::import::gltf {

class TextureReader {
 public:
  TextureReader(const Document& document, LoadContext& context)
      : document_(document), warnings_(context.warnings), queue_(context) {}

  // Nothing if the reference or its image is absent. The UV set is the file's, and may be above 1.
  std::optional<Texture> read(const Value& reference);

  // The bitmaps that the textures read so far refer to.
  std::vector<Bitmap> decode() { return queue_.decode(); }

 private:
  std::optional<std::uint32_t> queue_image(const Value& image);

  const Document& document_;
  Warnings& warnings_;
  BitmapQueue queue_;
  std::map<std::size_t, std::optional<std::uint32_t>> bitmap_of_image_;
};

}  // namespace warpath::import::gltf
