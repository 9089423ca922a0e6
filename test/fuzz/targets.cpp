#include "test/fuzz/targets.h"

#include <algorithm>
#include <fstream>
#include <stdexcept>

#include <warpath/error.h>
#include <warpath/merge.h>
#include <warpath/profile.h>
#include <warpath/scene_file.h>

#include "host/scene/material_fields.h"
#include "host/scene/media.h"
#include "host/scene/transform.h"
#include "test/fuzz/allocation_cap.h"

namespace warpath::test {
namespace {

namespace fs = std::filesystem;

void require(bool holds, const std::string& what) {
  if (!holds) throw std::logic_error("contract violated: " + what);
}

bool is_one_line(std::string_view text) {
  return std::ranges::none_of(text, [](unsigned char letter) { return letter < ' '; });
}

void check(const Bitmap& bitmap) {
  const std::size_t size = std::visit([](const auto& channels) { return channels.size(); }, bitmap.texels);
  require(size > 0 && size == std::size_t{4} * bitmap.width * bitmap.height, "four channels for each texel");
}

void check(const Primitive& primitive, const Scene& scene) {
  const std::size_t vertices = primitive.positions.size();
  const auto check_attribute = [&](const auto& values) {
    require(values.empty() || values.size() == vertices, "attributes of one length");
    for (const auto& value : values) require(is_finite(value), "finite attributes");
  };
  check_attribute(primitive.positions);
  check_attribute(primitive.normals);
  check_attribute(primitive.tangents);
  check_attribute(primitive.colors);
  std::ranges::for_each(primitive.uvs, check_attribute);
  for (const auto& corners : primitive.triangles) require(std::ranges::max(corners) < vertices, "corners in range");
  require(primitive.material < scene.materials.size(), "materials in range");
}

void check(const Material& material, const Scene& scene) {
  for_each_field(material, [](const MaterialField& field, const auto& value) {
    using Type = std::decay_t<decltype(value)>;
    if constexpr (std::is_same_v<Type, float>) require(field.range ? std::isfinite(value) : value > 0, field.name);
    if constexpr (std::is_same_v<Type, Float3>) require(is_finite(value), field.name);
  });
  for (const std::optional<Texture>* slot : texture_slots(material)) {
    if (!*slot) continue;
    require((*slot)->bitmap < scene.bitmaps.size() && (*slot)->uv_set < 2, "textures in range");
    require(is_finite((*slot)->uv_transform), "finite texture transforms");
  }
}

void check(const RenderSetup& setup) {
  require(is_finite(setup.lighting.sky_radiance), "a finite sky");
  if (setup.lighting.sky_map) check(*setup.lighting.sky_map);
  const Settings& settings = setup.settings;
  const Crop crop = settings.crop.value_or(Crop{0, 0, settings.width, settings.height});
  require(crop.width > 0 && crop.left + crop.width <= settings.width, "a window inside the film");
  require(crop.height > 0 && crop.top + crop.height <= settings.height, "a window inside the film");
  require(setup.samples > 0 && std::isfinite(settings.aperture + settings.focus_distance), "samples and a finite lens");
}

void read_scene(const fs::path& file) {
  const auto [scene, setup] = load_scene_file(file);
  if (setup) check(*setup);
  require(!scene.instances.empty(), "something to draw");
  for (const Instance& instance : scene.instances) {
    require(instance.mesh < scene.meshes.size(), "meshes in range");
    require(std::ranges::all_of(instance.to_world.rows, is_finite<double, 4>), "finite transforms");
  }
  for (const Mesh& mesh : scene.meshes) {
    for (const Primitive& primitive : mesh.primitives) check(primitive, scene);
  }
  for (const Material& material : scene.materials) check(material, scene);
  for (const Bitmap& bitmap : scene.bitmaps) check(bitmap);
  for (const Medium& medium : scene.media) require(fault_of(medium).empty(), "valid media");
  for (const Light& light : scene.lights) {
    require(is_finite(light.intensity) && is_finite(light.position) && is_finite(light.direction), "finite lights");
  }
  for (const Camera& camera : scene.cameras) {
    require(is_finite(camera.eye) && is_finite(camera.forward) && is_finite(camera.up), "finite cameras");
  }
  require(std::ranges::all_of(scene.warnings, is_one_line), "warnings of one line");
}

void read_library(const fs::path& file) { read_scene(file.parent_path() / "uses-input.obj"); }

void read_serialized(const fs::path& file) { read_scene(file.parent_path() / "uses-serialized.xml"); }

void read_vol(const fs::path& file) { read_scene(file.parent_path() / "uses-vol.xml"); }

void read_nvdb(const fs::path& file) { read_scene(file.parent_path() / "uses-nanovdb.pbrt"); }

void read_texture(const fs::path& file) { check(load_bitmap(file)); }

// Goes on to what `info` and `merge` do with the header's numbers.
void read_rendering(const fs::path& file) {
  Image image = read_image(file);
  require(pixel_hash(image).size() == 16 && samples_per_pixel(image) >= 0, "a whole image");
  if (!image.sums) return;
  Merger merger;
  merger.add(std::move(image), file.string());
  write_exr(std::move(merger).finish().image, fs::path(file).replace_filename("merged.exr"));
}

void read_tuning(const fs::path& file) {
  for (const ProfileEntry& entry : read_profile(file)) {
    require(options_of(entry.choices).empty() == entry.choices.empty(), "an option for each choice");
    tuning_of(entry.choices);
  }
}

constexpr std::array<Target, 19> targets{{{"gltf", "input.gltf", read_scene},
                                          {"hdr", "input.hdr", read_texture},
                                          {"tga", "input.tga", read_texture},
                                          {"bmp", "input.bmp", read_texture},
                                          {"dds", "input.dds", read_texture},
                                          {"pfm", "input.pfm", read_texture},
                                          {"exr", "input.exr", read_rendering},
                                          {"profile", "input.json", read_tuning},
                                          {"obj", "input.obj", read_scene},
                                          {"mtl", "input.mtl", read_library},
                                          {"ply", "input.ply", read_scene},
                                          {"stl", "input.stl", read_scene},
                                          {"dae", "input.dae", read_scene},
                                          {"fbx", "input.fbx", read_scene},
                                          {"pbrt", "input.pbrt", read_scene},
                                          {"mitsuba", "input.xml", read_scene},
                                          {"serialized", "input.serialized", read_serialized},
                                          {"vol", "input.vol", read_vol},
                                          {"nanovdb", "input.nvdb", read_nvdb}}};

}  // namespace

std::span<const Target> all_targets() { return targets; }

void copy_side_files(const fs::path& folder, const fs::path& seeds) {
  for (const char* group : {"beside", "hdr", "tga", "pfm", "vol", "nanovdb"}) {
    fs::copy(seeds / group, folder, fs::copy_options::recursive | fs::copy_options::overwrite_existing);
  }
}

std::string run_target(const Target& target, const fs::path& folder, std::string_view bytes) {
  const fs::path file = folder / target.file_name;
  std::error_code absent;
  fs::remove(file, absent);  // some file systems flush a file that is written over
  require((std::ofstream(file, std::ios::binary) << bytes).flush().good(), "the input can be written");
  // A few bytes may ask for gigabytes that are within the limits. Running out of memory is a refusal too.
  const AllocationCap cap(std::size_t{1} << 24);
  try {
    target.read(file);
    return {};
  } catch (const Error& error) {
    const std::string message = error.what();
    require(is_one_line(message) && message.starts_with(folder.string()), "one line that names the file: " + message);
    return message;
  }
}

}  // namespace warpath::test

// Assimp leaks what it has read when it gives up on a file.
// NOLINTNEXTLINE(clang-diagnostic-reserved-identifier,readability-identifier-naming)
extern "C" const char* __lsan_default_suppressions() { return "leak:libassimp"; }
