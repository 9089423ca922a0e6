// What one of Assimp's materials means. docs/import.md states the rules.
#pragma once

#include <filesystem>
#include <map>
#include <optional>

#include <assimp/scene.h>

#include "host/import/classic/material.h"
#include "host/import/textures/bitmap_queue.h"

namespace warpath::import::assimp {

class MaterialReader {
 public:
  // With `from_blender`, FBX's Phong terms mean what Blender's exporter keeps in them.
  MaterialReader(const aiScene& scene, std::filesystem::path folder, bool from_blender, BitmapQueue& bitmaps,
                 Warnings& warnings)
      : scene_(scene),
        folder_(std::move(folder)),
        from_blender_(from_blender),
        bitmaps_(bitmaps),
        warnings_(warnings) {}

  ClassicMaterial read(const aiMaterial& source);

 private:
  class Converter;

  std::optional<std::uint32_t> queue_image(const aiString& name);

  const aiScene& scene_;
  std::filesystem::path folder_;
  bool from_blender_;
  BitmapQueue& bitmaps_;
  Warnings& warnings_;
  std::map<const aiTexture*, std::uint32_t> embedded_;
};

}  // namespace warpath::import::assimp
