#include "host/scene/cameras/pose_files.h"

#include <set>

#include <fmt/format.h>

#include <warpath/error.h>

#include "host/system/files.h"

namespace warpath {
namespace {

namespace fs = std::filesystem;

bool is_there(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

// By itself, an images.txt may be a list of photographs.
bool holds_text_model(const fs::path& folder) {
  return is_there(folder / "cameras.txt") && is_there(folder / "images.txt");
}

Error binary_model(const fs::path& path) {
  return Error(
      fmt::format("{}: it is a binary COLMAP model; convert it to text with COLMAP's model_converter", path.string()));
}

}  // namespace

std::vector<Camera> load_poses(const fs::path& path, std::optional<std::array<std::uint32_t, 2>> size) {
  if (!is_there(path)) throw Error(fmt::format("{}: there is no such file or folder; check the path", path.string()));
  if (!fs::is_directory(path)) {
    if (lowercase_extension(path) == ".bin") throw binary_model(path);
    const std::set<fs::path> colmap_files{"cameras.txt", "images.txt", "points3D.txt", "rigs.txt", "frames.txt"};
    if (colmap_files.contains(path.filename())) return read_colmap_text(path.parent_path());
    return read_transforms_json(path, size);
  }
  if (holds_text_model(path)) return read_colmap_text(path);
  if (is_there(path / "transforms.json")) return read_transforms_json(path / "transforms.json", size);
  for (const fs::path& folder : {path, path / "sparse", path / "sparse" / "0", path / "0"}) {
    if (holds_text_model(folder)) return read_colmap_text(folder);
    if (is_there(folder / "images.bin")) throw binary_model(folder);
  }
  throw Error(fmt::format(
      "{}: it holds no transforms.json, and no cameras.txt with an images.txt; name the file of poses", path.string()));
}

}  // namespace warpath
