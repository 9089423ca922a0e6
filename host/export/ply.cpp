#include "host/export/ply.h"

#include <bit>

#include <fmt/format.h>

namespace warpath::exporting {

static_assert(std::endian::native == std::endian::little);

std::string encode_ply(const Primitive& mesh) {
  std::string ply = fmt::format("ply\nformat binary_little_endian 1.0\nelement vertex {}\n", mesh.positions.size());
  const auto declare = [&](const auto& values, std::initializer_list<const char*> names) {
    if (values.empty()) return;
    for (const char* name : names) ply += fmt::format("property float {}\n", name);
  };
  declare(mesh.positions, {"x", "y", "z"});
  declare(mesh.normals, {"nx", "ny", "nz"});
  declare(mesh.uvs[0], {"u", "v"});
  declare(mesh.colors, {"red", "green", "blue"});
  ply += fmt::format("element face {}\nproperty list uchar int vertex_indices\nend_header\n", mesh.triangles.size());

  const auto append = [&](const auto& values, std::size_t index, std::size_t bytes) {
    if (!values.empty()) ply.append(reinterpret_cast<const char*>(values[index].data()), bytes);
  };
  for (std::size_t i = 0; i < mesh.positions.size(); ++i) {
    append(mesh.positions, i, sizeof(Float3));
    append(mesh.normals, i, sizeof(Float3));
    append(mesh.uvs[0], i, sizeof(Float2));
    append(mesh.colors, i, sizeof(Float3));
  }
  for (std::size_t i = 0; i < mesh.triangles.size(); ++i) {
    ply += '\3';
    append(mesh.triangles, i, sizeof(mesh.triangles[i]));
  }
  return ply;
}

}  // namespace warpath::exporting
