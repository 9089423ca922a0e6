#include "host/import/assimp/materials.h"

#include <algorithm>
#include <cmath>

#include <fmt/ranges.h>

#include "host/image/srgb.h"
#include "host/scene/transform.h"

namespace warpath::import::assimp {
namespace {

constexpr Float3 white{1, 1, 1};
constexpr Float3 black{0, 0, 0};

// The names under which Assimp may hold one value, the most specific first. Those under "$raw." are FBX's own, from the
// physically based materials of 3ds Max and Maya.
using Keys = std::initializer_list<const char*>;

// Assimp's own texels are BGRA from the top left, which is a TGA file but for the header.
std::string as_image_file(const aiTexture& texture) {
  const auto* data = reinterpret_cast<const char*>(texture.pcData);
  if (texture.mHeight == 0) return {data, texture.mWidth};
  const std::array<std::uint16_t, 9> header{
      0,     2, 0, 0, 0, 0, static_cast<std::uint16_t>(texture.mWidth), static_cast<std::uint16_t>(texture.mHeight),
      0x2820};
  return std::string(reinterpret_cast<const char*>(header.data()), sizeof header)
      .append(data, sizeof(aiTexel) * texture.mWidth * texture.mHeight);
}

Wrap wrap_of(aiTextureMapMode mode) {
  if (mode == aiTextureMapMode_Mirror) return Wrap::mirror;
  return mode == aiTextureMapMode_Wrap ? Wrap::repeat : Wrap::clamp;
}

}  // namespace

class MaterialReader::Converter {
 public:
  Converter(MaterialReader& reader, const aiMaterial& source)
      : reader_(reader), source_(source), result_(named_material(source.GetName().C_Str())) {}

  ImportedMaterial run() {
    // In these formats a texture takes the place of its colour.
    material_.base_color_texture = take_map({aiTextureType_BASE_COLOR, aiTextureType_DIFFUSE});
    if (material_.name == AI_DEFAULT_MATERIAL_NAME && !material_.base_color_texture) return {};
    const auto base = color({"$raw.3dsMax|main|basecolor", "$raw.3dsMax|Parameters|base_color", "$raw.Maya|baseColor",
                             "$clr.base", "$clr.diffuse"});
    material_.base_color = material_.base_color_texture ? white : base.value_or(material_.base_color);
    if (reader_.dialect_ == MaterialDialect::srgb && base && !material_.base_color_texture) {
      std::ranges::transform(*base, material_.base_color.begin(), linear_of_srgb<float>);
      reader_.warnings_.add_correction("3MF colours are read as sRGB");
    }
    // The colour under a texture that is missing may be black, and so is the nameless material of an MDL with no skin.
    const bool lacks_texture = source_.GetTextureCount(aiTextureType_DIFFUSE) > 0 || material_.name.empty();
    if (lacks_texture && material_.base_color == black) {
      material_.base_color = plain_grey().base_color;
    }
    read_emission();
    read_opacity();
    material_.normal_texture = take_map({aiTextureType_NORMAL_CAMERA});
    result_.bump_map = take_map({aiTextureType_NORMALS, aiTextureType_HEIGHT});
    if (result_.bump_map) material_.normal_scale = number({"$mat.bumpscaling"}).value_or(1);
    read_reflection();
    report_other_maps();
    return result_;
  }

 private:
  void warn(const std::string& text) {
    reader_.warnings_.add(fmt::format("material \"{}\": {}", material_.name, text));
  }

  std::optional<float> number(Keys keys) const {
    for (const char* key : keys) {
      if (float value = 0; source_.Get(key, 0, 0, value) == aiReturn_SUCCESS) return value;
    }
    return std::nullopt;
  }

  std::optional<Float3> color(Keys keys) const {
    for (const char* key : keys) {
      if (aiColor3D value; source_.Get(key, 0, 0, value) == aiReturn_SUCCESS) return Float3{value.r, value.g, value.b};
    }
    return std::nullopt;
  }

  // The first of the maps that is given.
  std::optional<Texture> take_map(std::initializer_list<aiTextureType> types) {
    for (const aiTextureType type : types) {
      aiString name;
      unsigned uv_set = 0;
      std::array modes{aiTextureMapMode_Wrap, aiTextureMapMode_Wrap, aiTextureMapMode_Wrap};
      if (source_.GetTexture(type, 0, &name, nullptr, &uv_set, nullptr, nullptr, modes.data()) != aiReturn_SUCCESS)
        continue;
      taken_.insert(name.C_Str());
      const std::optional<std::uint32_t> bitmap = name.length > 0 ? reader_.queue_image(name) : std::nullopt;
      if (!bitmap) continue;
      aiUVTransform transform;
      source_.Get(AI_MATKEY_UVTRANSFORM(type, 0), transform);
      if (transform.mRotation != 0) warn("the rotation of a texture is ignored");
      if (uv_set > 1) warn("a texture on a third or later UV set uses the first");
      Texture texture{.wrap_u = wrap_of(modes[0]), .wrap_v = wrap_of(modes[1]), .uv_set = uv_set == 1 ? 1U : 0U};
      texture.uv_transform = flipped_uv_transform({transform.mScaling.x, transform.mScaling.y},
                                                  {transform.mTranslation.x, transform.mTranslation.y});
      return reader_.bitmaps_.bind(*bitmap, texture);
    }
    return std::nullopt;
  }

  void read_emission() {
    const Float3 given = color({"$raw.3dsMax|main|emit_color", "$clr.emissive"}).value_or(black);
    material_.emission_texture = take_map({aiTextureType_EMISSION_COLOR, aiTextureType_EMISSIVE});
    const float strength = std::ranges::max(given) > 1 ? std::ranges::max(given) : 1;
    if (material_.emission_texture) material_.emission = {strength, strength, strength};
    if (source_.GetTextureCount(aiTextureType_EMISSION_COLOR) + source_.GetTextureCount(aiTextureType_EMISSIVE) == 0) {
      material_.emission = given;
    }
  }

  // Exporters disagree on whether 0 means opaque or clear, and an invisible material is the less likely.
  void read_opacity() {
    result_.opacity_map = take_map({aiTextureType_OPACITY});
    if (source_.GetTextureCount(aiTextureType_OPACITY) > 0) return;
    material_.alpha = number({"$mat.opacity"}).value_or(1);
    if (material_.alpha != 0) return;
    warn("an opacity of 0 would make it invisible, and is taken to mean opaque");
    material_.alpha = 1;
  }

  void read_reflection() {
    const auto metallic = number({"$raw.3dsMax|main|metalness", "$raw.3dsMax|Parameters|metalness",
                                  "$raw.Maya|metalness", "$mat.metallicFactor"});
    int model = aiShadingMode_Gouraud;
    source_.Get(AI_MATKEY_SHADING_MODEL, model);
    const bool phong =
        model == aiShadingMode_Phong || model == aiShadingMode_Blinn || model == aiShadingMode_CookTorrance;
    if (!metallic && !phong) return;
    const float strength = number({"$mat.shinpercent"}).value_or(1);
    const float exponent = number({"$mat.shininess"}).value_or(20);
    material_.roughness = roughness_of_exponent(exponent);
    if (const auto ior = number({"$mat.refracti"}); ior > 1) material_.ior = *ior;
    if (metallic) return read_physical(*metallic);
    material_.specular_color_texture = take_map({aiTextureType_SPECULAR});
    result_.roughness_map = take_map({aiTextureType_SHININESS});
    const bool from_blender = reader_.dialect_ == MaterialDialect::blender_fbx;
    result_.roughness_is_inverted = !from_blender;
    if (!from_blender) {
      const Float3 highlight = material_.specular_color_texture ? white : color({"$clr.specular"}).value_or(black);
      return set_highlight(material_, narrow(widen(highlight) * strength));
    }
    set_highlight(material_, {2 * strength, 2 * strength, 2 * strength});
    material_.roughness = 1 - std::sqrt(std::clamp(exponent / 100, 0.0F, 1.0F));
    material_.metallic = number({"$mat.reflectivity"}).value_or(0);
    result_.metallic_map = take_map({aiTextureType_METALNESS});
  }

  void read_physical(float metallic) {
    material_.specular = 1;
    material_.metallic = metallic;
    material_.roughness = number({"$raw.3dsMax|main|roughness", "$raw.3dsMax|Parameters|roughness",
                                  "$raw.Maya|specularRoughness", "$mat.roughnessFactor"})
                              .value_or(material_.roughness);
    if (number({"$raw.3dsMax|main|useGlossiness", "$raw.3dsMax|Parameters|roughness_inv"}) == 1) {
      material_.roughness = 1 - material_.roughness;
    }
    material_.transmission = number({"$raw.3dsMax|Parameters|transparency", "$raw.Maya|transmission"}).value_or(0);
    material_.solid = material_.transmission > 0;
    if (material_.solid) material_.alpha = 1;
    result_.metallic_map = take_map({aiTextureType_METALNESS});
    result_.roughness_is_inverted = source_.GetTextureCount(aiTextureType_DIFFUSE_ROUGHNESS) == 0;
    result_.roughness_map = take_map({aiTextureType_DIFFUSE_ROUGHNESS, aiTextureType_SHININESS});
  }

  // A path tracer computes ambient light and occlusion itself, so their maps get no warning.
  void report_other_maps() {
    std::set<std::string> ignored;
    for (unsigned code = aiTextureType_DIFFUSE; code <= AI_TEXTURE_TYPE_MAX; ++code) {
      const auto type = static_cast<aiTextureType>(code);
      if (type == aiTextureType_AMBIENT || type == aiTextureType_AMBIENT_OCCLUSION) continue;
      aiString name;
      for (unsigned layer = 0; source_.GetTexture(type, layer, &name) == aiReturn_SUCCESS; ++layer) {
        if (name.length > 0 && !taken_.contains(name.C_Str())) ignored.insert(name.C_Str());
      }
    }
    if (!ignored.empty()) warn(fmt::format("maps ignored: {:.300}", fmt::to_string(fmt::join(ignored, ", "))));
  }

  MaterialReader& reader_;
  const aiMaterial& source_;
  ImportedMaterial result_;
  Material& material_ = result_.material;
  std::set<std::string> taken_;
};

ImportedMaterial MaterialReader::read(const aiMaterial& source) { return Converter(*this, source).run(); }

std::optional<std::uint32_t> MaterialReader::queue_image(const aiString& name) {
  const aiTexture* texture = scene_.GetEmbeddedTexture(name.C_Str());
  if (texture == nullptr || texture->mWidth == 0) return bitmaps_.add_file({folder_}, name.C_Str());
  const auto [entry, added] = embedded_.try_emplace(texture);
  if (added) entry->second = bitmaps_.add_bytes(name.C_Str(), share(as_image_file(*texture)));
  return entry->second;
}

}  // namespace warpath::import::assimp
