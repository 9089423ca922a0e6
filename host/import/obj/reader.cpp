#include "host/import/obj/reader.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include <fmt/ranges.h>
#include <tbb/parallel_for.h>

#include "host/import/common/lines.h"
#include "host/import/common/local_origin.h"
#include "host/import/common/polygon_mesh.h"
#include "host/import/obj/mtl_material.h"
#include "host/import/obj/obj_file.h"
#include "host/import/obj/smoothing_groups.h"
#include "host/import/parallel.h"

namespace warpath::import::obj {
namespace {

namespace fs = std::filesystem;

std::vector<Float3> round_positions(const std::vector<Double3>& exact) {
  auto positions = make_array<Float3>(exact.size());
  for_each_block(exact.size(), [&](std::size_t first, std::size_t end) {
    for (std::size_t i = first; i < end; ++i) std::ranges::transform(exact[i], positions[i].begin(), to_float);
  });
  return positions;
}

// value_of(corner) for each corner.
template <typename ValueOf>
auto gather(const std::vector<Corner>& corners, const ValueOf& value_of) {
  auto values = make_array<decltype(value_of(corners[0]))>(corners.size());
  for_each_block(corners.size(), [&](std::size_t first, std::size_t end) {
    for (std::size_t i = first; i < end; ++i) values[i] = value_of(corners[i]);
  });
  return values;
}

// Gives each corner a vertex of its own. A corner without an attribute that others have gets zeros.
void fill_geometry(const ObjFile& file, const std::vector<Float3>& positions, FaceGroup group, PolygonMesh& part) {
  const std::vector<Corner>& corners = group.corners;
  Primitive& vertices = part.vertices;
  vertices.positions = gather(corners, [&](Corner corner) { return positions[corner.position - 1]; });
  if (std::ranges::any_of(corners, &Corner::normal)) {
    vertices.normals = gather(corners, [&](Corner c) { return c.normal > 0 ? file.normals[c.normal - 1] : Float3{}; });
  }
  if (std::ranges::any_of(corners, &Corner::uv)) {
    vertices.uvs[0] = gather(corners, [&](Corner corner) {
      const auto [u, v] = corner.uv > 0 ? file.uvs[corner.uv - 1] : Float2{};
      return Float2{u, 1 - v};
    });
  }
  if (!file.colors.empty()) vertices.colors = gather(corners, [&](Corner c) { return file.colors[c.position - 1]; });
  part.corners.resize(corners.size());
  std::iota(part.corners.begin(), part.corners.end(), 0);
  part.face_sizes = std::move(group.face_sizes);
}

void fill_materials(const fs::path& path, const ObjFile& file, std::vector<PolygonMesh>& parts, BitmapQueue& bitmaps,
                    LoadContext& context) {
  Warnings& warnings = context.warnings;
  const auto library = read_mtl_files(path, file.libraries, context);
  std::map<std::string, std::string> by_plain_name;
  for (const auto& [name, material] : library) by_plain_name.emplace(with_plain_spaces(name), name);
  const auto find = [&](const std::string& name) {
    const auto similar = by_plain_name.find(with_plain_spaces(name));
    return library.find(library.contains(name) || similar == by_plain_name.end() ? name : similar->second);
  };
  std::set<std::string> undefined;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const std::string& name = file.groups[i].material;
    auto entry = find(name);
    if (entry == library.end()) entry = find(std::string(trimmed(name.substr(0, name.find(" #")))));
    if (entry != library.end()) {
      parts[i].material = convert_mtl(entry->first, entry->second, path.parent_path(), bitmaps, warnings);
    } else if (!name.empty()) {
      undefined.insert(name);
    }
  }
  if (undefined.empty()) return;
  warnings.add(fmt::format("materials that no MTL file defines are drawn grey: {:.300}",
                           fmt::to_string(fmt::join(undefined, ", "))));
}

Double3 choose_origin(const ObjFile& file) {
  std::vector<std::uint32_t> corners;
  for (const FaceGroup& group : file.groups) {
    for (const Corner& corner : group.corners) corners.push_back(corner.position - 1);
  }
  return choose_local_origin(file.positions, corners);
}

Model read_model(const fs::path& path, BitmapQueue& bitmaps, LoadContext& context) {
  ObjFile file = parse_obj(map_file(path).view, context.warnings);
  if (add_smooth_normals(file)) context.warnings.add_correction("OBJ smoothing groups are applied");
  Model model{"model", std::vector<PolygonMesh>(file.groups.size()), choose_origin(file)};
  fill_materials(path, file, model.parts, bitmaps, context);
  const std::vector<Float3> positions =
      model.origin == Double3{} ? round_positions(file.positions) : to_local(model.origin, file.positions);
  tbb::parallel_for(std::size_t{0}, model.parts.size(),
                    [&](std::size_t i) { fill_geometry(file, positions, std::move(file.groups[i]), model.parts[i]); });
  return model;
}

}  // namespace

Scene read(const fs::path& file, LoadContext& context) {
  BitmapQueue bitmaps(context);
  return build_scene(read_model(file, bitmaps, context), bitmaps, context.warnings);
}

}  // namespace warpath::import::obj
