#include "host/import/assimp/three_mf.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <span>

#include <pugixml.hpp>

#include "host/import/assimp/zip.h"
#include "host/import/common/lines.h"
#include "host/import/common/vertex_colors.h"
#include "host/import/limits.h"

namespace warpath::import::assimp {
namespace {

std::string_view local_name(pugi::xml_node element) {
  const std::string_view name = element.name();
  return name.substr(name.find(':') + 1);
}

float number(pugi::xml_node element, const char* attribute) {
  return static_cast<float>(parse_number(trimmed(element.attribute(attribute).value())).value_or(0));
}

// #RRGGBB, and an alpha that is ignored, as it is for whole objects.
Float4 parse_color(std::string_view text) {
  Float4 color{0, 0, 0, 1};
  for (std::size_t channel = 0; channel < 3 && text.size() >= 7; ++channel) {
    const std::string_view digits = text.substr(1 + 2 * channel, 2);
    std::uint8_t value = 0;
    std::from_chars(digits.begin(), digits.end(), value, 16);
    color[channel] = static_cast<float>(value) / 255;
  }
  return color;
}

Wrap wrap_of(std::string_view style) {
  if (style == "mirror") return Wrap::mirror;
  return style == "clamp" || style == "none" ? Wrap::clamp : Wrap::repeat;
}

struct PropertyGroup {
  pugi::xml_node element;
  bool has_uvs = false;
  std::vector<Float4> values;  // sRGB colours, or u and v
};

// The values at a triangle's corners.
struct Properties {
  const PropertyGroup* group = nullptr;
  std::array<Float4, 3> values{};
};

constexpr std::array vertex_names{"v1", "v2", "v3"};
constexpr std::array property_names{"p1", "p2", "p3"};

auto triangles_of(pugi::xml_node object) { return object.child("mesh").child("triangles").children("triangle"); }

template <typename Item>
const Item& item_at(const std::vector<Item>& items, pugi::xml_attribute index, const char* what) {
  if (const long long at = index.as_llong(); at >= 0 && at < std::ssize(items)) return items[at];
  throw Error(fmt::format("a face uses {} {} of {}; export the model again", what, index.as_llong(), items.size()));
}

class ObjectReader {
 public:
  ObjectReader(std::string_view archive, pugi::xml_node resources, BitmapQueue& bitmaps, Warnings& warnings)
      : archive_(archive), bitmaps_(bitmaps), warnings_(warnings) {
    for (const pugi::xml_node element : resources.children()) {
      const std::string_view kind = local_name(element);
      const int id = element.attribute("id").as_int();
      has_materials_ = has_materials_ || kind == "basematerials" || kind == "texture2d";
      if (kind == "texture2d") textures_[id] = element;
      if (kind != "basematerials" && kind != "colorgroup" && kind != "texture2dgroup") continue;
      std::vector<Float4>& values = (groups_[id] = {element, kind == "texture2dgroup"}).values;
      for (const pugi::xml_node item : element.children()) {
        if (local_name(item) == "base") values.push_back(parse_color(item.attribute("displaycolor").value()));
        if (local_name(item) == "color") values.push_back(parse_color(item.attribute("color").value()));
        if (local_name(item) == "tex2coord") values.push_back({number(item, "u"), number(item, "v"), 0, 0});
      }
    }
  }

  // Assimp is right if no triangle has properties, or if all spell out theirs from one group of colours or UVs, and
  // agree at each vertex. But it gives the file's first material to an object that has none.
  bool is_misread(pugi::xml_node object) const {
    const Properties whole = properties_of(object, {});
    const PropertyGroup* only = nullptr;
    bool has_properties = false;
    bool agrees = true;
    std::map<int, Float4> at_vertices;
    for (const pugi::xml_node triangle : triangles_of(object)) {
      const auto has = [&](const char* name) { return !triangle.attribute(name).empty(); };
      has_properties = has_properties || has("p1");
      agrees = agrees && has("pid") && std::ranges::all_of(property_names, has);
      if (!has("p1")) continue;
      const Properties own = properties_of(object, triangle);
      if (only == nullptr) only = own.group;
      agrees = agrees && own.group != nullptr && own.group == only && (whole.group == nullptr || whole.group == only);
      for (std::size_t k = 0; k < 3 && agrees; ++k) {
        const int vertex = triangle.attribute(vertex_names[k]).as_int();
        agrees = at_vertices.try_emplace(vertex, own.values[k]).first->second == own.values[k];
      }
    }
    if (triangles_of(object).empty() || (has_properties && !agrees)) return has_properties;
    const PropertyGroup* group = has_properties ? only : whole.group;
    if (group == nullptr) return has_materials_;
    const std::string_view kind = group->element.name();
    if (kind == "m:colorgroup") return has_materials_ || (!has_properties && is_all_black(whole.values));
    return kind != "m:texture2dgroup" && (has_properties || kind != "basematerials");
  }

  // One part for the coloured triangles, one for each texture, and one for the rest.
  std::vector<PolygonMesh> read(pugi::xml_node object) {
    std::vector<Float3> positions;
    for (const pugi::xml_node vertex : object.child("mesh").child("vertices").children("vertex"))
      positions.push_back({number(vertex, "x"), number(vertex, "y"), number(vertex, "z")});
    std::vector<PolygonMesh> parts;
    std::map<std::pair<bool, int>, std::size_t> indices;  // by whether there are properties, and by texture
    for (const pugi::xml_node triangle : triangles_of(object)) {
      triangle_limit.check(++triangles_);
      const auto [group, values] = properties_of(object, triangle);
      const int texture = group != nullptr && group->has_uvs ? group->element.attribute("texid").as_int() : -1;
      const auto [index, added] = indices.try_emplace({group != nullptr, texture}, parts.size());
      if (added) parts.push_back({.material = texture < 0 ? ImportedMaterial{} : textured_material(texture)});
      PolygonMesh& part = parts[index->second];
      part.face_sizes.push_back(3);
      for (std::size_t k = 0; k < 3; ++k) {
        part.corners.push_back(part.corners.size());
        part.vertices.positions.push_back(item_at(positions, triangle.attribute(vertex_names[k]), "vertex"));
        if (texture >= 0) part.vertices.uvs[0].push_back({values[k][0], 1 - values[k][1]});
        if (group != nullptr && !group->has_uvs) part.vertices.colors.push_back(values[k]);
      }
    }
    // Vertex colours that are all black would be taken for none.
    for (PolygonMesh& part : parts) {
      const std::vector<Float4>& colors = part.vertices.colors;
      if (!colors.empty() && is_all_black(colors)) part.material.material.base_color = {0, 0, 0};
    }
    return parts;
  }

 private:
  // A triangle without p1 has its object's property. Otherwise pid defaults to the object's, and p2 and p3 to p1.
  Properties properties_of(pugi::xml_node object, pugi::xml_node triangle) const {
    const pugi::xml_attribute first = triangle.attribute("p1");
    const pugi::xml_attribute id = (first && triangle.attribute("pid") ? triangle : object).attribute("pid");
    if (!id) return {};
    const auto group = groups_.find(id.as_int());
    if (group == groups_.end()) {
      warnings_.add("3MF properties other than base materials, colours and textures are ignored");
      return {};
    }
    Properties properties{&group->second};
    for (std::size_t k = 0; k < 3; ++k) {
      const pugi::xml_attribute own = triangle.attribute(property_names[k]);
      const pugi::xml_attribute index = first ? (own ? own : first) : object.attribute("pindex");
      properties.values[k] = item_at(group->second.values, index, "property");
    }
    return properties;
  }

  ImportedMaterial textured_material(int id) {
    const auto [entry, added] = materials_.try_emplace(id);
    if (!added) return entry->second;
    const pugi::xml_node texture = textures_[id];
    std::string path = texture.attribute("path").value();
    if (path.starts_with('/')) path.erase(0, 1);
    std::vector<std::string> files = path.empty() ? std::vector<std::string>() : unzip_matching(archive_, path);
    if (files.empty()) {
      warnings_.add(fmt::format("texture \"{}\" is not in the archive, and is left out; export the model again", path));
      return entry->second;
    }
    Material& material = (entry->second = named_material(std::to_string(id))).material;
    material.base_color = {1, 1, 1};
    material.base_color_texture = bitmaps_.bind(bitmaps_.add_bytes(path, share(std::move(files.front()))),
                                                {.wrap_u = wrap_of(texture.attribute("tilestyleu").value()),
                                                 .wrap_v = wrap_of(texture.attribute("tilestylev").value())});
    return entry->second;
  }

  std::string_view archive_;
  BitmapQueue& bitmaps_;
  Warnings& warnings_;
  std::map<int, PropertyGroup> groups_;
  std::map<int, pugi::xml_node> textures_;
  std::map<int, ImportedMaterial> materials_;  // by texture
  bool has_materials_ = false;
  std::uint64_t triangles_ = 0;
};

}  // namespace

PaintedObjects::PaintedObjects(std::string_view archive, LoadContext& context)
    : warnings_(context.warnings), bitmaps_(context) {
  for (std::string& text : unzip_matching(archive, ".model")) {
    pugi::xml_document document;
    const bool is_plain = text.find("pid") == std::string::npos && text.find("basematerials") == std::string::npos;
    if (is_plain || !document.load_buffer_inplace(text.data(), text.size())) continue;
    if (!document.child("model").child("build").child("item")) continue;
    const pugi::xml_node resources = document.child("model").child("resources");
    ObjectReader reader(archive, resources, bitmaps_, warnings_);
    for (const pugi::xml_node object : resources.children("object")) {
      if (!reader.is_misread(object)) continue;
      const auto [entry, added] = parts_.try_emplace(std::to_string(object.attribute("id").as_int()));
      if (!added) continue;
      for (PolygonMesh& part : reader.read(object)) {
        entry->second.push_back(model_.parts.size());
        model_.parts.push_back(std::move(part));
      }
    }
  }
}

void PaintedObjects::detach_materials(const aiScene& source) const {
  for (aiMesh* mesh : std::span(source.mMeshes, source.mNumMeshes)) {
    if (parts_.contains(mesh->mName.C_Str())) mesh->mMaterialIndex = source.mNumMaterials;
  }
}

void PaintedObjects::replace_in(Scene& scene) && {
  if (parts_.empty()) return;
  warnings_.add_correction("each corner of a 3MF's triangles has its own colour or texture coordinates");
  Scene painted = build_scene(std::move(model_), bitmaps_, warnings_);
  for (Mesh& mesh : scene.meshes) {
    const auto parts = parts_.extract(mesh.name);
    if (parts.empty()) continue;
    mesh.primitives.clear();
    for (const std::size_t part : parts.mapped())
      mesh.primitives.emplace_back(std::move(painted.meshes[0].primitives[part])).material += scene.materials.size();
  }
  for (Material& material : painted.materials) {
    if (material.base_color_texture) material.base_color_texture->bitmap += scene.bitmaps.size();
    scene.materials.push_back(std::move(material));
  }
  for (Bitmap& bitmap : painted.bitmaps) scene.bitmaps.push_back(std::move(bitmap));
}

}  // namespace warpath::import::assimp
