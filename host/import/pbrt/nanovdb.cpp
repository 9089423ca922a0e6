#include "host/import/pbrt/nanovdb.h"

#include "host/import/description/transforms.h"
#include "host/import/diagnose.h"

namespace warpath::import::pbrt {
namespace {

using Index = std::array<std::int64_t, 3>;

std::string_view part_of(std::string_view bytes, std::uint64_t offset, std::uint64_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset) throw truncated();
  return bytes.substr(offset, size);
}

template <typename Value>
Value read_at(std::string_view bytes, std::uint64_t offset) {
  Value value{};
  part_of(bytes, offset, sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

// A root table over two levels of 32^3 and 16^3 children, over leaves of 8^3 voxels. The fields, by offset in bytes:
//   tree   24 the offset of the root
//   root   0 bounds, 24 the number of tiles, 28 the background, 64 tiles of 32 bytes
//   tile   0 key, 8 the offset of its child from the root (0 for none), 20 its value without a child
//   node   32 a mask of active slots, a mask of children, 32 bytes of statistics, slots of 8 bytes: a value or an
//   offset leaf   96 values
class Tree {
 public:
  explicit Tree(std::string_view grid)
      : bytes_(grid), root_(tree_start + read_at<std::uint64_t>(grid, tree_start + 24)) {
    const auto tiles = read_at<std::uint32_t>(bytes_, root_ + 24);
    for (std::uint64_t i = 0; i < tiles; ++i) {
      const std::uint64_t tile = root_ + 64 + 32 * i;
      tiles_.try_emplace(read_at<std::uint64_t>(bytes_, tile), tile);
    }
  }

  // The least and the greatest index of an active voxel.
  std::array<std::int32_t, 6> bounds() const { return read_at<std::array<std::int32_t, 6>>(bytes_, root_); }

  // The 8^3 values around a voxel, indexed [x][y][z].
  std::array<float, 512> block_at(const Index& voxel) const {
    const auto bits = [&](std::size_t axis) -> std::uint64_t { return static_cast<std::uint32_t>(voxel[axis]); };
    const auto tile = tiles_.find(bits(0) >> 12 << 42 | bits(1) >> 12 << 21 | bits(2) >> 12);
    if (tile == tiles_.end()) return filled_from(root_ + 28);
    const auto child = read_at<std::uint64_t>(bytes_, tile->second + 8);
    if (child == 0) return filled_from(tile->second + 20);
    std::uint64_t node = root_ + child;
    for (const auto& [log_side, shift] : {std::pair(5U, 7U), std::pair(4U, 3U)}) {
      std::uint64_t slot = 0;
      for (std::size_t axis = 0; axis < 3; ++axis) slot = slot << log_side | (bits(axis) >> shift) % (1U << log_side);
      const std::uint64_t mask_bytes = std::uint64_t{1} << (3 * log_side - 3);
      const std::uint64_t entry = node + 64 + 2 * mask_bytes + 8 * slot;
      if ((read_at<std::uint8_t>(bytes_, node + 32 + mask_bytes + slot / 8) >> slot % 8 & 1U) == 0)
        return filled_from(entry);
      node += read_at<std::uint64_t>(bytes_, entry);
    }
    return read_at<std::array<float, 512>>(bytes_, node + 96);
  }

 private:
  static constexpr std::uint64_t tree_start = 672;

  std::array<float, 512> filled_from(std::uint64_t offset) const {
    std::array<float, 512> block{};
    block.fill(read_at<float>(bytes_, offset));
    return block;
  }

  std::string_view bytes_;
  std::uint64_t root_;
  std::map<std::uint64_t, std::uint64_t> tiles_;  // by key
};

void copy_block(const Tree& tree, const Index& start, const Index& low, VoxelGrid& grid) {
  const std::array<float, 512> block = tree.block_at(start);
  Index first{};
  Index end{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    first[axis] = std::max(start[axis], low[axis]);
    end[axis] = std::min(start[axis] + 8, low[axis] + grid.size[axis]);
  }
  for (std::int64_t z = first[2]; z < end[2]; ++z) {
    for (std::int64_t y = first[1]; y < end[1]; ++y) {
      const std::int64_t row = ((z - low[2]) * grid.size[1] + y - low[1]) * grid.size[0] - low[0];
      for (std::int64_t x = first[0]; x < end[0]; ++x)
        grid.values[row + x] = block[(x & 7) << 6 | (y & 7) << 3 | (z & 7)];
    }
  }
}

PlacedGrid read_grid(std::string_view bytes) {
  // Offsets in NanoVDB's GridData.
  constexpr std::uint64_t matrix_offset = 384;
  constexpr std::uint64_t translation_offset = 528;
  constexpr std::uint64_t type_offset = 636;
  constexpr std::uint32_t of_floats = 1;
  if (read_at<std::uint32_t>(bytes, type_offset) != of_floats)
    throw Error("the grid does not hold plain floats; convert it to those");
  const Tree tree(bytes);
  const std::array<std::int32_t, 6> bounds = tree.bounds();
  Index low{};
  VoxelGrid grid;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (bounds[axis] > bounds[axis + 3]) return {{{1, 1, 1}, 1, {0}}};
    low[axis] = std::int64_t{bounds[axis]} - 1;
    const std::int64_t side = std::int64_t{bounds[axis + 3]} + 2 - low[axis];
    voxel_limit.check(side);
    grid.size[axis] = side;
  }
  grid.values.resize(checked_voxels(grid.size));
  for (std::int64_t z = low[2] & ~7; z < low[2] + grid.size[2]; z += 8) {
    for (std::int64_t y = low[1] & ~7; y < low[1] + grid.size[1]; y += 8) {
      for (std::int64_t x = low[0] & ~7; x < low[0] + grid.size[0]; x += 8) copy_block(tree, {x, y, z}, low, grid);
    }
  }
  const auto rows = read_at<std::array<Double3, 3>>(bytes, matrix_offset);
  const Transform from_indices = translation_by(read_at<Double3>(bytes, translation_offset)) *
                                 transposed(from_columns(rows[0], rows[1], rows[2], {}));
  const auto numbers = [](const auto& a) { return Double3{1.0 * a[0], 1.0 * a[1], 1.0 * a[2]}; };
  const Transform box =
      from_indices * translation_by(numbers(low) - Double3{0.5, 0.5, 0.5}) * scaling_by(numbers(grid.size));
  return {std::move(grid), box};
}

}  // namespace

// A file is a series of segments: a header, a record and a name for each grid, and then the grids. The fields:
//   header   0 signature, 8 version, 12 the number of grids, 14 codec (0 none, 1 ZIP); 16 bytes in all
//   record   8 the grid's stored size, 136 the length of its name; 176 bytes in all
std::optional<PlacedGrid> read_nanovdb(std::string_view file, std::string_view name) {
  do {
    if (!file.starts_with("NanoVDB0") && !file.starts_with("NanoVDB2"))
      throw Error("this is not a NanoVDB file; nanovdb_convert makes one of an OpenVDB file");
    if (read_at<std::uint32_t>(file, 8) >> 21 != 32)
      throw Error("only version 32 of NanoVDB is read; convert it again");
    const auto codec = read_at<std::uint16_t>(file, 14);
    std::uint64_t records_end = 16;
    std::uint64_t grid_bytes = 0;
    std::optional<std::pair<std::uint64_t, std::uint64_t>> found;  // its place among the grids, and its size
    for (int i = 0; i < read_at<std::uint16_t>(file, 12); ++i) {
      const auto size = read_at<std::uint64_t>(file, records_end + 8);
      const std::string_view own = part_of(file, records_end + 176, read_at<std::uint32_t>(file, records_end + 136));
      if (size > file.size()) throw truncated();
      if (!found && own.substr(0, own.find('\0')) == name) found = {grid_bytes, size};
      records_end += 176 + own.size();
      grid_bytes += size;
    }
    const std::string_view grids = part_of(file, records_end, grid_bytes);
    if (found) {
      const std::string_view stored = grids.substr(found->first, found->second);
      if (codec > 1) throw Error("it is packed by Blosc; convert it with ZIP or no compression");
      return codec == 0 ? read_grid(stored) : read_grid(decompress(part_of(stored, 8, stored.size() - 8)));
    }
    file.remove_prefix(records_end + grid_bytes);
  } while (!file.empty());
  return std::nullopt;
}

}  // namespace warpath::import::pbrt
