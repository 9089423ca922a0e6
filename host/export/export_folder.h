// An export's output folder, with meshes, grids and textures named by a hash of their contents, and the export's
// warnings.
#pragma once

#include <functional>
#include <map>
#include <set>

#include <warpath/export.h>

namespace warpath::exporting {

// `name` shortened and reduced to ASCII letters, digits and underscores, which have no special meaning in a path or a
// scene file.
std::string slug(std::string_view name);

struct RgbImage {
  using Rule = std::function<Float3(std::uint32_t x, std::uint32_t y)>;

  // Calls `rule` from many threads.
  RgbImage(std::uint32_t columns, std::uint32_t rows, const Rule& rule);

  Float3 mean() const;

  std::uint32_t width;
  std::uint32_t height;
  std::vector<Float3> texels;  // rows from the top
};

class ExportFolder {
 public:
  ExportFolder(Peer peer, std::filesystem::path folder);

  Peer peer() const { return peer_; }

  // Each returns the file's path relative to the folder.
  std::string add_mesh(std::string_view name, std::string_view ply) {
    return add_file("meshes/" + slug(name), "ply", ply);
  }
  std::string add_volume(std::string_view name, std::string_view vol) {
    return add_file("volumes/" + slug(name), "vol", vol);
  }
  std::string add_texture(const RgbImage& texture);

  // Each problem is reported once, with the names of the materials or lights that it affects.
  void warn(const std::string& problem);
  void warn(const std::string& problem, const std::string& name);
  std::vector<std::string> warnings() const;

 private:
  bool is_new(const std::string& file);
  std::string add_file(const std::string& stem, std::string_view extension, std::string_view bytes);

  Peer peer_;
  std::filesystem::path path_;
  std::set<std::string> written_;
  std::map<std::string, std::set<std::string>> problems_;
};

}  // namespace warpath::exporting
