// The glTF materials that a scene's primitives ask for, and only their images.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include <warpath/scene.h>

#include "host/import/gltf/animation.h"
#include "host/import/gltf/primitive.h"
#include "host/import/gltf/textures.h"

namespace warpath::import::gltf {

// The steps of `path` are separated by slashes. A first step that starts with "KHR_" names an extension.
Value find_in_material(Value material, std::string_view path);

class MaterialReader {
 public:
  MaterialReader(const Document& document, std::optional<Clip>& clip, LoadContext& context)
      : document_(document), clip_(clip), warnings_(context.warnings), textures_(document, context) {}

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

  Entry read(std::size_t index);
  void read_specular_glossiness(const Value& source, Entry& entry);
  void assign_uv_sets(Entry& entry);

  const Document& document_;
  std::optional<Clip>& clip_;
  Warnings& warnings_;
  TextureReader textures_;
  std::vector<Entry> entries_;
  std::map<std::size_t, std::uint32_t> indices_;  // the two defaults follow the file's materials
};

}  // namespace warpath::import::gltf
