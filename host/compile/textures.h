// Gathering the textures that materials use. Texels keep their width, and a bitmap is stored once for all its uses.
#pragma once

#include <map>

#include "host/compile/stages.h"

namespace warpath {

enum class Encoding { linear, srgb };

class TextureGatherer {
 public:
  TextureGatherer(std::span<const Bitmap> bitmaps, CompiledMaterials& target) : bitmaps_(bitmaps), target_(target) {}

  // An index in CompiledMaterials::textures, or no_texture.
  std::uint32_t add(const std::optional<Texture>& texture, Encoding encoding);

  // Fills CompiledMaterials::texels, after the last add().
  void copy_texels(const TexelsCopied& copied) const;

 private:
  std::uint64_t place(std::uint32_t bitmap, bool decode);

  std::span<const Bitmap> bitmaps_;
  CompiledMaterials& target_;
  std::map<std::pair<std::uint32_t, bool>, std::uint64_t> offsets_;  // by bitmap, and whether it is decoded
  std::uint64_t bytes_ = 0;
};

}  // namespace warpath
