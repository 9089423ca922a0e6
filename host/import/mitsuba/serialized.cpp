#include "host/import/mitsuba/serialized.h"

#include <algorithm>

#include "host/import/description/sources.h"
#include "host/import/diagnose.h"

namespace warpath::import::mitsuba {
namespace {

constexpr std::uint16_t signature = 0x041C;

enum Flag : std::uint32_t { has_normals = 1, has_uvs = 2, has_colors = 8, face_normals = 0x10, has_doubles = 0x2000 };

template <typename Number>
Number take(std::string_view& bytes) {
  if (bytes.size() < sizeof(Number)) throw truncated();
  Number value{};
  bytes.copy(reinterpret_cast<char*>(&value), sizeof value);
  bytes.remove_prefix(sizeof value);
  return value;
}

// Returns the version.
std::uint16_t take_header(std::string_view& bytes) {
  if (take<std::uint16_t>(bytes) != signature) throw Error("this is not a serialized mesh; check its name");
  const auto version = take<std::uint16_t>(bytes);
  if (version != 3 && version != 4) throw Error(fmt::format("version {} is not read; save the mesh as PLY", version));
  return version;
}

std::string_view from_mesh(std::string_view file, std::uint32_t index) {
  if (index == 0) return file;
  std::string_view start = file;
  const std::size_t entry_size = take_header(start) == 4 ? 8 : 4;
  std::string_view end = file.substr(file.size() - sizeof(std::uint32_t));
  const auto count = take<std::uint32_t>(end);
  if (count * entry_size > start.size()) throw truncated();
  if (index >= count)
    throw Error(fmt::format("it holds {} meshes, so there is no shape_index {}; correct it", count, index));
  std::string_view entry = file.substr(file.size() - sizeof count - (count - index) * entry_size);
  const std::uint64_t offset = entry_size == 8 ? take<std::uint64_t>(entry) : take<std::uint32_t>(entry);
  if (offset > file.size()) throw truncated();
  return file.substr(offset);
}

// Each has `stored` numbers in the file, and 1 for the rest.
template <std::size_t Size>
std::vector<std::array<float, Size>> take_vectors(std::string_view& bytes, std::uint64_t count, bool is_double,
                                                  std::size_t stored = Size) {
  if (count * stored * sizeof(float) > bytes.size()) throw truncated();
  std::vector<std::array<float, Size>> vectors(count);
  for (auto& vector : vectors) {
    vector.fill(1);
    for (std::size_t i = 0; i < stored; ++i)
      vector[i] = is_double ? static_cast<float>(take<double>(bytes)) : take<float>(bytes);
  }
  return vectors;
}

}  // namespace

SerializedMesh read_serialized(std::string_view bytes, std::uint32_t index) {
  bytes = from_mesh(bytes, index);
  const std::uint16_t version = take_header(bytes);
  const std::string unpacked = decompress(bytes);
  bytes = unpacked;
  const auto flags = take<std::uint32_t>(bytes);
  while (version == 4 && take<char>(bytes) != 0) continue;  // the name
  const auto vertices = take<std::uint64_t>(bytes);
  const auto triangles = take<std::uint64_t>(bytes);
  vertex_limit.check(vertices);
  triangle_limit.check(triangles);

  const bool is_double = (flags & has_doubles) != 0;
  const auto count_if = [&](Flag flag) { return (flags & flag) != 0 ? vertices : 0; };
  Primitive mesh;
  mesh.positions = take_vectors<3>(bytes, vertices, is_double);
  mesh.normals = take_vectors<3>(bytes, count_if(has_normals), is_double);
  mesh.uvs[0] = take_vectors<2>(bytes, count_if(has_uvs), is_double);
  mesh.colors = take_vectors<4>(bytes, count_if(has_colors), is_double, 3);
  for (std::uint64_t i = 0; i < triangles; ++i) {
    const std::uint32_t last = std::ranges::max(mesh.triangles.emplace_back(take<std::array<std::uint32_t, 3>>(bytes)));
    if (last >= vertices)
      throw Error(fmt::format("a face uses vertex {} of {}; export the mesh again", last, vertices));
  }
  return {std::move(mesh), (flags & face_normals) != 0};
}

}  // namespace warpath::import::mitsuba
