// The glTF materials that a scene's primitives ask for, and only their images.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include <warpath/scene.h>

#include "host/import/gltf/primitive.h"
#include "host/import/gltf/textures.h"

namespace warpath::import::gltf {

class MaterialReader {
 public:
  MaterialReader(const Document& document, LoadContext& context)
      : document_(document), warnings_(context.warnings), textures_(document, context) {}

  // The index in Scene::materials of the material that `index` refers to, or of a default if `index` is absent.
  std::uint32_t request(const Value& index, bool has_vertex_colors);
  const UvSources& uv_sources(std::uint32_t material) const { return entries_[material].uv_sources; }

  // Fills the scene's materials and bitmaps.
  void finish(Scene& scene);

 private:
  struct Entry {
    Material material;
    UvSources uv_sources{0, 1};
    std::optional<float> glossiness;  // if the roughness is still to be baked from the specular colour's alpha
  };

  Entry read(const Value& source);
  void read_specular_glossiness(const Value& source, Entry& entry);
  void assign_uv_sets(Entry& entry);

  const Document& document_;
  Warnings& warnings_;
  TextureReader textures_;
  std::vector<Entry> entries_;
  std::map<std::size_t, std::uint32_t> indices_;  // the two defaults follow the file's materials
};

}  // namespace warpath::import::gltf
