#include <algorithm>
#include <fstream>
#include <new>

#include <fmt/format.h>

#include <warpath/error.h>
#include <warpath/scene.h>

#include "host/import/assimp/reader.h"
#include "host/import/collada/reader.h"
#include "host/import/diagnose.h"
#include "host/import/fbx/reader.h"
#include "host/import/gltf/reader.h"
#include "host/import/obj/reader.h"
#include "host/import/ply/reader.h"
#include "host/import/repair/repair.h"
#include "host/import/stl/reader.h"
#include "host/system/files.h"
#include "host/system/one_line.h"

namespace warpath {
namespace {

std::string read_start(const std::filesystem::path& file) {
  std::error_code error;
  if (std::filesystem::is_directory(file, error)) throw Error("this is a folder; give the model file inside it");
  const std::uintmax_t size = std::filesystem::file_size(file, error);
  if (error) throw Error(fmt::format("cannot read it ({}); check the path", error.message()));
  std::string start(std::min<std::uintmax_t>(size, 256), '\0');
  if (!std::ifstream(file, std::ios::binary).read(start.data(), static_cast<std::streamsize>(start.size()))) {
    throw Error("cannot read it; check its permissions");
  }
  return start;
}

template <typename... Item>
void clean_names(std::vector<Item>&... lists) {
  (std::ranges::for_each(lists, [](auto& item) { item.name = one_line(item.name); }), ...);
}

Scene read_any_format(const std::filesystem::path& file, import::Warnings& warnings) {
  const std::string start = read_start(file);
  const std::string extension = lowercase_extension(file);
  import::refuse_non_model(start, extension);
  if (start.starts_with("glTF") || extension == ".gltf" || extension == ".glb")
    return import::gltf::read(file, warnings);
  if (start.find("<COLLADA") != std::string::npos || extension == ".dae") return import::collada::read(file, warnings);
  if (extension == ".obj") return import::obj::read(file, warnings);
  if (extension == ".ply") return import::ply::read(file, warnings);
  if (extension == ".stl") return import::stl::read(file, warnings);
  if (extension == ".fbx") return import::fbx::read(file, warnings);
  return import::assimp::read(file, warnings);
}

Scene read_and_repair(const std::filesystem::path& file) {
  import::Warnings warnings;
  Scene scene = read_any_format(file, warnings);
  import::repair(scene, warnings);
  for (const std::string& line : warnings.lines()) scene.warnings.push_back(one_line(line));
  scene.texture_files = warnings.texture_files();
  scene.generator = one_line(scene.generator);
  clean_names(scene.meshes, scene.materials, scene.bitmaps, scene.lights, scene.cameras);
  return scene;
}

}  // namespace

Scene load_scene(const std::filesystem::path& file) {
  try {
    return read_and_repair(file);
  } catch (const Error& error) {
    throw Error(one_line(fmt::format("{}: {}", file.string(), error.what())), error.kind());
  } catch (const std::bad_alloc&) {
    throw Error(one_line(file.string()) + ": out of memory while reading it; free some, or simplify the model",
                Error::Kind::system);
  }
}

}  // namespace warpath
