// Where an export goes: its meshes and images, named by their contents, and its list of what is not exact.
#pragma once

#include <functional>
#include <map>
#include <set>

#include <warpath/export.h>

namespace warpath::exporting {

// `name` cut short and reduced to ASCII letters, digits and underscores, which mean nothing in a path or a scene file.
std::string slug(std::string_view name);

struct Picture {
  using Rule = std::function<Float3(std::uint32_t x, std::uint32_t y)>;

  // Calls `rule` from many threads.
  Picture(std::uint32_t columns, std::uint32_t rows, const Rule& rule);

  Float3 mean() const;

  std::uint32_t width;
  std::uint32_t height;
  std::vector<Float3> texels;  // rows from the top
};

class Destination {
 public:
  Destination(Peer peer, std::filesystem::path folder);

  Peer peer() const { return peer_; }

  // Each returns the file's path from the folder.
  std::string add_mesh(std::string_view name, std::string_view ply);
  std::string add_picture(const Picture& picture);

  // A fault is listed once, with the names of the things that have it.
  void warn(const std::string& fault);
  void warn(const std::string& fault, const std::string& name);
  std::vector<std::string> warnings() const;

 private:
  bool is_new(const std::string& file);

  Peer peer_;
  std::filesystem::path folder_;
  std::set<std::string> written_;
  std::map<std::string, std::set<std::string>> faults_;
};

}  // namespace warpath::exporting
