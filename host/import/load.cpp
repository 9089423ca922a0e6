#include "host/import/load.h"

#include <algorithm>
#include <new>

#include <fmt/format.h>

#include <warpath/error.h>
#include <warpath/scene.h>

#include "host/import/assimp/reader.h"
#include "host/import/collada/reader.h"
#include "host/import/common/clips.h"
#include "host/import/diagnose.h"
#include "host/import/fbx/reader.h"
#include "host/import/gltf/reader.h"
#include "host/import/mitsuba/reader.h"
#include "host/import/obj/reader.h"
#include "host/import/off/reader.h"
#include "host/import/pbrt/reader.h"
#include "host/import/ply/reader.h"
#include "host/import/repair/repair.h"
#include "host/import/stl/reader.h"
#include "host/system/files.h"
#include "host/system/one_line.h"

namespace warpath {
namespace {

namespace fs = std::filesystem;

void check_path(const fs::path& file, const LoadOptions& options) {
  std::error_code error;
  if (options.confine && !fs::is_directory(*options.confine, error)) {
    throw Error(fmt::format("`LoadOptions::confine` names \"{}\", which is not a folder; check the path",
                            options.confine->string()));
  }
  if (options.max_texture_size == 0U) throw Error("`LoadOptions::max_texture_size` is 0; give 1 or more");
  const fs::file_status status = fs::status(file, error);
  if (error) throw Error(fmt::format("cannot read it ({}); check the path", error.message()));
  if (fs::is_directory(status)) throw Error("this is a folder; give the model file inside it");
  if (!fs::is_regular_file(status))
    throw Error("this is a pipe or a device, not a file; save the model to a file first");
  if (!options.allows(file)) throw Error("it lies outside the folder of `LoadOptions::confine`; move it inside");
}

Scene read_model(const fs::path& file, const std::string& start, const std::string& extension,
                 import::LoadContext& context) {
  if (start.find("<COLLADA") != std::string::npos || extension == ".dae") return import::collada::read(file, context);
  if (extension == ".obj") return import::obj::read(file, context);
  if (extension == ".ply") return import::ply::read(file, context);
  if (extension == ".stl") return import::stl::read(file, context);
  if (extension == ".off") return import::off::read(file, context);
  if (extension == ".fbx") return import::fbx::read(file, context);
  return import::assimp::read(file, context);
}

SceneFile read_any_format(const fs::path& file, import::LoadContext& context) {
  const std::string start = import::read_start(file, 256);
  const std::string extension = lowercase_extension(file);
  const bool is_packed_pbrt = extension == ".gz" && lowercase_extension(file.stem()) == ".pbrt";
  if (!is_packed_pbrt) import::refuse_non_model(start, extension);
  const bool is_gltf = start.starts_with("glTF") || extension == ".gltf" || extension == ".glb";
  if (context.options.variant && !is_gltf) {
    throw Error("only glTF has material variants; leave out `LoadOptions::variant`");
  }
  if (!is_gltf && extension == ".xml" && import::mitsuba::is_scene(file)) return import::mitsuba::read(file, context);
  if (!context.options.defines.empty()) {
    throw Error("only Mitsuba scenes have parameters; leave out `LoadOptions::defines`");
  }
  if (is_gltf) return {import::gltf::read(file, context)};
  if (extension == ".pbrt" || is_packed_pbrt) return import::pbrt::read(file, context);
  return {read_model(file, start, extension, context)};
}

template <typename... Item>
void clean_names(std::vector<Item>&... lists) {
  (std::ranges::for_each(lists, [](auto& item) { item.name = one_line(item.name); }), ...);
}

SceneFile read_and_repair(fs::path file, const LoadOptions& options, std::vector<fs::path>& files_read) {
  check_path(file, options);
  // A link such as /dev/stdin does not say what format its target has.
  if (std::error_code error; !file.has_extension() && fs::is_symlink(file, error)) {
    if (fs::path target = fs::canonical(file, error); target.has_extension()) file = std::move(target);
  }
  import::LoadContext context(file, options);
  SceneFile loaded = read_any_format(file, context);
  Scene& scene = loaded.scene;
  // This refuses the name of a clip for a format that has none.
  if (options.animation && !scene.animation && !import::choose_clip(scene.clips, options))
    context.warnings.add("the file has no animation, so nothing in it moves");
  import::repair(scene, context.warnings);
  for (const std::string& line : context.warnings.lines()) scene.warnings.push_back(one_line(line));
  scene.corrections = context.warnings.corrections();
  scene.texture_files = std::move(context.texture_files);
  files_read.push_back(file);
  files_read.insert(files_read.end(), context.files.found().begin(), context.files.found().end());
  files_read.insert(files_read.end(), context.opened_by_assimp.begin(), context.opened_by_assimp.end());
  scene.generator = one_line(scene.generator);
  clean_names(scene.meshes, scene.materials, scene.bitmaps, scene.lights, scene.cameras, scene.clips);
  if (loaded.setup && !scene.cameras.empty()) loaded.setup->settings.camera = scene.cameras.front();
  return loaded;
}

}  // namespace

bool LoadOptions::allows(const fs::path& file) const {
  if (!confine) return true;
  std::error_code error;
  const fs::path folder = fs::canonical(*confine, error);
  if (error) return false;
  const fs::path target = fs::canonical(file, error);
  return !error && std::ranges::mismatch(folder, target).in1 == folder.end();
}

Scene load_scene(const fs::path& file) { return load_scene_file(file).scene; }

SceneFile load_scene_file(const fs::path& file, const LoadOptions& options) {
  std::vector<fs::path> files_read;
  return load_scene_file(file, options, files_read);
}

SceneFile load_scene_file(const fs::path& file, const LoadOptions& options, std::vector<fs::path>& files_read) {
  try {
    return read_and_repair(file, options, files_read);
  } catch (const Error& error) {
    throw Error(one_line(fmt::format("{}: {}", file.string(), error.what())), error.kind());
  } catch (const std::bad_alloc&) {
    throw Error(one_line(file.string()) + ": out of memory while reading it; free some, or simplify the model",
                Error::Kind::system);
  }
}

}  // namespace warpath
