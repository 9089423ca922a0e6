// Converts Assimp's materials. docs/import.md states the rules.
#pragma once

#include <filesystem>
#include <map>
#include <optional>

#include <assimp/scene.h>

#include "host/import/common/material.h"
#include "host/import/textures/bitmap_queue.h"

namespace warpath::import::assimp {

enum class MaterialDialect {
  phong,
  srgb,         // as Phong, but the diffuse colour is sRGB, as in 3MF
  blender_fbx,  // the Phong terms hold the values of a Principled BSDF
};

class MaterialReader {
 public:
  MaterialReader(const aiScene& scene, std::filesystem::path folder, MaterialDialect dialect, BitmapQueue& bitmaps,
                 Warnings& warnings)
      : scene_(scene), folder_(std::move(folder)), dialect_(dialect), bitmaps_(bitmaps), warnings_(warnings) {}

  ImportedMaterial read(const aiMaterial& source);

 private:
  class Converter;

  std::optional<std::uint32_t> queue_image(const aiString& name);

  const aiScene& scene_;
  std::filesystem::path folder_;
  MaterialDialect dialect_;
  BitmapQueue& bitmaps_;
  Warnings& warnings_;
  std::map<const aiTexture*, std::uint32_t> embedded_;
};

}  // namespace warpath::import::assimp
