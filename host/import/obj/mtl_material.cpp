#include "host/import/obj/mtl_material.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include <fmt/ranges.h>

namespace warpath::import::obj {
namespace {

constexpr Float3 full_white{1, 1, 1};
constexpr Float3 black{0, 0, 0};
constexpr float max_exponent = 1000;  // of the format's range

class Converter {
 public:
  Converter(const std::string& name, const MtlMaterial& source, const std::filesystem::path& model_folder,
            BitmapQueue& bitmaps, Warnings& warnings)
      : source_(source),
        folders_{source.folder, model_folder},
        bitmaps_(bitmaps),
        warnings_(warnings),
        result_(named_material(name)),
        unused_maps_(source.maps),
        ignored_(source.ignored_statements) {}

  ImportedMaterial run() {
    material_.base_color_texture = take_map({"map_kd"});
    material_.base_color = tint("kd", material_.base_color_texture, material_.base_color);
    material_.emission_texture = take_map({"map_ke"});
    if (material_.emission_texture || !source_.maps.contains("map_ke")) {
      material_.emission = tint("ke", material_.emission_texture, black);
    }
    read_opacity();
    result_.bump_map = take_map({"map_bump", "bump"}, &material_.normal_scale);
    material_.normal_texture = take_map({"norm", "map_kn", "map_normal"}, &material_.normal_scale);
    if (illumination_ <= 1 || color("ks") == black) {
      if (number("pm") > 0 || is_glass()) warn("illum 0 or 1 or a black Ks makes it matte, not metal or glass");
    } else {
      read_reflection();
      read_coatings();
    }
    unused_maps_.erase("map_ka");  // a path tracer computes ambient light itself
    for (const auto& [keyword, map] : unused_maps_) ignored_.push_back(keyword);
    if (!ignored_.empty()) warn(fmt::format("{:.200} ignored", fmt::to_string(fmt::join(ignored_, ", "))));
    return result_;
  }

 private:
  void warn(const std::string& text) { warnings_.add(fmt::format("material \"{}\": {}", material_.name, text)); }

  std::optional<Float3> color(const char* keyword) const {
    const auto entry = source_.values.find(keyword);
    return entry == source_.values.end() ? std::nullopt : std::optional(entry->second);
  }

  std::optional<float> number(const char* keyword) const {
    return color(keyword) ? std::optional(color(keyword)->front()) : std::nullopt;
  }

  // A map multiplies its colour. But Maya writes black beside a map, and Blender a value that the map replaced.
  Float3 tint(const char* keyword, const std::optional<Texture>& map, const Float3& fallback) const {
    const std::optional<Float3> given = color(keyword);
    if (!map) return given.value_or(fallback);
    return !given || *given == black || (source_.from_blender && std::ranges::max(*given) <= 1) ? full_white : *given;
  }

  // The first of the maps that is given.
  std::optional<Texture> take_map(std::initializer_list<const char*> keywords, float* bump_scale = nullptr) {
    for (const char* keyword : keywords) unused_maps_.erase(keyword);
    for (const char* keyword : keywords) {
      if (!source_.maps.contains(keyword)) continue;
      const MtlMap& map = source_.maps.at(keyword);
      for (const std::string& option : map.ignored_options) ignored_.push_back(fmt::format("{} {}", keyword, option));
      const std::optional<std::uint32_t> bitmap = bitmaps_.add_file(folders_, map.file);
      if (!bitmap) continue;
      if (bump_scale != nullptr) *bump_scale = map.bump_scale;
      return bitmaps_.bind(*bitmap, map.texture);
    }
    return std::nullopt;
  }

  void read_opacity() {
    result_.opacity_map = take_map({"map_d"});
    material_.alpha = number("d").value_or(1 - number("tr").value_or(0));
    if (material_.alpha != 0 || is_glass()) return;
    if (number("d") && !result_.opacity_map) return warn("d 0 makes it invisible");
    if (!result_.opacity_map) warn("Tr 1 would make it invisible, and is taken to mean opaque");
    material_.alpha = 1;
  }

  std::optional<Float3> filter() const { return color("tf") ? color("tf") : color("kt"); }

  // Maya writes illum 4, Tf 1 1 1 and Ni 1 for every opaque material, and Blender illum 6 or 9 for any with alpha.
  bool is_glass() const {
    if (source_.from_blender) return filter().value_or(black) != black;
    if (illumination_ == 6 || illumination_ == 7) return true;
    const bool clear = filter() || number("d").value_or(1) < 1 || number("tr") > 0;
    return (illumination_ == 4 || illumination_ == 9) && number("ni") > 1 && clear;
  }

  float roughness(float fallback) const {
    if (number("pr") || !number("ns")) return number("pr").value_or(fallback);
    if (source_.from_blender) return 1 - std::sqrt(std::clamp(*number("ns") / max_exponent, 0.0F, 1.0F));
    return *number("ns") >= max_exponent ? 0 : roughness_of_exponent(*number("ns"));
  }

  void read_reflection() {
    const auto has = [&](const char* keyword) {
      return source_.values.contains(keyword) || source_.maps.contains(keyword);
    };
    const bool physical = has("pr") || has("pm") || has("map_pr") || has("map_pm") || source_.from_blender;
    if (!physical && !is_glass() && !has("ks") && !has("map_ks")) return;
    if (number("ni") > 1) material_.ior = *number("ni");
    material_.roughness = roughness(0.5F);
    result_.roughness_map = take_map({"map_pr"});
    if (!result_.roughness_map) {
      result_.roughness_map = take_map({"map_ns"});
      result_.roughness_is_inverted = !source_.from_blender;
    }
    material_.specular_color_texture = take_map({"map_ks"});
    const Float3 highlight = tint("ks", material_.specular_color_texture, {0.5F, 0.5F, 0.5F});
    set_highlight(material_, highlight);
    if (physical) read_metallic();
    if (is_glass()) return read_glass();
    if (!physical) read_mirror(highlight);
  }

  // Without its PBR option, Blender keeps the metallic value in Ka, and its map in `refl`.
  void read_metallic() {
    const bool in_ambient = source_.from_blender && (illumination_ == 3 || illumination_ == 6);
    material_.metallic = number("pm").value_or(in_ambient ? number("ka").value_or(0) : 0);
    result_.metallic_map = source_.from_blender ? take_map({"map_pm", "map_refl", "refl"}) : take_map({"map_pm"});
  }

  void read_mirror(const Float3& reflectance) {
    const bool traced = illumination_ == 3 || illumination_ == 5 || illumination_ == 8;
    const bool dark = !material_.base_color_texture && std::ranges::max(material_.base_color) <= 0.05F;
    if (traced) material_.roughness = roughness(0);
    if (dark && (traced || std::ranges::max(reflectance) > 0.5F)) {
      material_.metallic = 1;
      material_.base_color = reflectance;
      std::swap(material_.base_color_texture, material_.specular_color_texture);
    } else if (traced) {
      material_.ior = 0;
      material_.specular = 1;
      material_.specular_color = reflectance;
    }
  }

  void read_glass() {
    material_.solid = true;
    if (source_.from_blender) {
      material_.transmission = filter()->front();
      return;
    }
    material_.transmission = material_.specular = material_.alpha = 1;
    material_.specular_color = full_white;
    material_.ior = number("ni").value_or(material_.ior);
    material_.roughness = number("pr").value_or(0);  // Ns shapes only the highlight
    material_.base_color = filter().value_or(black) == black ? full_white : *filter();
  }

  void read_coatings() {
    material_.sheen_color_texture = take_map({"map_ps"});
    material_.sheen_color = tint("ps", material_.sheen_color_texture, black);
    if (material_.sheen_color != black) material_.sheen_roughness = 0.5F;
    material_.clearcoat = number("pc").value_or(0);
    material_.clearcoat_roughness = number("pcr").value_or(0);
    material_.anisotropy = number("aniso").value_or(0);
    material_.anisotropy_rotation = number("anisor").value_or(0) * 2 * std::numbers::pi_v<float>;
  }

  const MtlMaterial& source_;
  const float illumination_ = number("illum").value_or(2);
  std::vector<std::filesystem::path> folders_;
  BitmapQueue& bitmaps_;
  Warnings& warnings_;
  ImportedMaterial result_;
  Material& material_ = result_.material;
  std::map<std::string, MtlMap> unused_maps_;
  std::vector<std::string> ignored_;
};

}  // namespace

ImportedMaterial convert_mtl(const std::string& name, const MtlMaterial& source,
                             const std::filesystem::path& model_folder, BitmapQueue& bitmaps, Warnings& warnings) {
  return Converter(name, source, model_folder, bitmaps, warnings).run();
}

}  // namespace warpath::import::obj
