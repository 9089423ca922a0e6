// The one packing of a path's state into memory, which every scheduler uses.
//
// A path is stored as 16-byte rows and one status word. The rows are grouped by when they are used, so that each phase
// moves only those that it needs. The first four, 64 bytes, hold all the state that most paths ever have. Rare state
// has rows of its own, which are touched only by kernels with that feature, and only for paths whose status says that
// they have it. To add such state, put it in Media or beside it, and give it a row and a status bit here.
#pragma once

#include "megakernel/path/path.h"

namespace warpath {

struct alignas(16) PathRow {
  Vec3 vector;
  std::uint32_t word;
};
static_assert(sizeof(PathRow) == 16);

// The global memory in which a launch stores paths. Each scheduler has its own layout for it.
struct PathBuffer {
  PathRow* rows;
  std::uint32_t capacity;  // in paths; only the wavefront uses it
};

enum class PathPart : std::uint32_t {
  throughput,      // and the sampler's index
  unshadowed,      // and the sampler's key
  radiance,        // and the film slot, with the Sight above it
  mis,             // the receiver's normal, its cell of the guide, and the pdf
  media,           // rare
  passed,          // rare: the receiver's position before a pane, and the hulls that the path ignores
  volume,          // rare: the VolumeState
  waiting_origin,  // rare, with the next: the WaitingRay
  waiting_direction,
  origin,            // and the status
  direction,         // and the subtree to skip
  shadow_origin,     // and the shadow ray's limit
  shadow_direction,  // the word is unused
  count
};

// The status word: the number of bounces, a bit for each rare row, Path::marks, and then bits that are the scheduler's
// to use.
namespace status {

inline constexpr std::uint32_t bounces = (1U << 20) - 1;
inline constexpr std::uint32_t has_media = 1U << 20;
inline constexpr std::uint32_t has_passed = 1U << 21;
inline constexpr std::uint32_t has_volume = 1U << 26;
inline constexpr int scheduler_shift = 27;

}  // namespace status

template <typename Kernel>
inline constexpr bool uses_receiver_normal = Kernel::has(feature::emitters | feature::sized_lights);

template <typename Kernel>
inline constexpr bool uses_mis =
    uses_receiver_normal<Kernel> ||
    Kernel::has(feature::sky_map | feature::panes | feature::guiding | feature::shadow_segments);

template <typename Kernel>
inline constexpr bool uses_media = Kernel::has(feature::solid_glass | feature::guiding);

template <typename Kernel>
inline constexpr bool uses_passed = Kernel::has(feature::panes | feature::shadow_segments | feature::overlays);

template <typename Kernel>
inline constexpr std::uint32_t used_marks =
    (Kernel::has(feature::clipping | feature::layers) ? mark::restarted : 0) |
    (Kernel::has(feature::panes | feature::shadow_segments) ? mark::crossed_pane : 0) |
    (Kernel::has(feature::guiding) ? mark::guided : 0) | (Kernel::has(feature::spectral) ? mark::has_wavelength : 0);

template <typename Kernel>
WARPATH_FUNCTION std::uint32_t status_of(const Path& path) {
  const bool has_passed = uses_passed<Kernel> && ((path.marks & mark::crossed_pane) != 0 || path.passed_hulls != 0);
  return path.bounces | (uses_media<Kernel> && !path.media.is_default() ? status::has_media : 0) |
         (has_passed ? status::has_passed : 0) |
         (Kernel::has(feature::volumes) && !path.volume.is_default() ? status::has_volume : 0) |
         (path.marks & used_marks<Kernel>);
}

// Resets the state that this kernel never reads. Copying a path would otherwise keep that state alive in registers.
template <typename Kernel>
WARPATH_FUNCTION void drop_unused_state(Path& path) {
  if (!uses_mis<Kernel>) path.pdf = 0;
  if (!uses_receiver_normal<Kernel>) path.receiver_normal = {};
  if (!uses_media<Kernel>) path.media = {};
  if (!Kernel::has(feature::nested_solids)) path.media.solids = {};
  if (!Kernel::has(feature::panes | feature::shadow_segments)) path.receiver_position = {};
  if (!Kernel::has(feature::guiding)) path.cell = 0;
  if (!Kernel::has(feature::volumes)) path.volume = {};
  if (!Kernel::has(feature::shadow_segments)) path.waiting = {};
  if (!Kernel::has(feature::overlays)) path.passed_hulls = 0;
  if (!Kernel::has(feature::compositing)) path.sight = Sight::ordinary;
  path.marks &= used_marks<Kernel>;
}

// One path in memory. `Rows` says where: it has read(PathPart) and write(PathPart, PathRow).
template <typename Kernel, typename Rows>
class StoredPath {
 public:
  WARPATH_FUNCTION explicit StoredPath(const Rows& rows) : rows_(rows) {}

  // Everything but the rays.
  WARPATH_FUNCTION void store(const Path& path) const {
    store_scattering(path);
    store_rare(path);
    store_unshadowed(path);
    store_radiance(path);
  }

  WARPATH_FUNCTION Path load(std::uint32_t path_status) const {
    Path path = load_for_scattering(path_status);
    load_radiance(path);
    load_mis(path);
    return path;
  }

  // What every bounce reads: the sampler, the throughput, the rare state, and the last shadow ray's light.
  WARPATH_FUNCTION Path load_for_scattering(std::uint32_t path_status) const {
    const PathRow throughput = rows_.read(PathPart::throughput);
    const PathRow unshadowed = rows_.read(PathPart::unshadowed);
    Path path{.sampler = bits_as<Sampler>(SamplerWords{unshadowed.word, throughput.word}),
              .bounces = path_status & status::bounces,
              .throughput = throughput.vector,
              .unshadowed = unshadowed.vector,
              .marks = path_status & used_marks<Kernel>};
    if (uses_media<Kernel> && (path_status & status::has_media) != 0) {
      path.media = bits_as<Media>(rows_.read(PathPart::media));
      if (!Kernel::has(feature::nested_solids)) path.media.solids = {};
    }
    if (uses_passed<Kernel> && (path_status & status::has_passed) != 0) {
      const PathRow passed = rows_.read(PathPart::passed);
      path.receiver_position = Kernel::has(feature::panes | feature::shadow_segments) ? passed.vector : Vec3{};
      path.passed_hulls = Kernel::has(feature::overlays) ? passed.word : 0;
    }
    if (Kernel::has(feature::volumes) && (path_status & status::has_volume) != 0) {
      path.volume = bits_as<VolumeState>(rows_.read(PathPart::volume).vector);
      if (path.is_in_shadow_segment<Kernel>()) {
        const PathRow origin = rows_.read(PathPart::waiting_origin);
        const PathRow direction = rows_.read(PathPart::waiting_direction);
        path.waiting = {origin.vector, origin.word, direction.vector, direction.word};
      }
    }
    return path;
  }

  // What every bounce changes.
  WARPATH_FUNCTION void store_scattering(const Path& path) const {
    rows_.write(PathPart::throughput, {path.throughput, bits_as<SamplerWords>(path.sampler).index});
    if (!uses_mis<Kernel>) return;
    Vec3 normal = uses_receiver_normal<Kernel> ? path.receiver_normal : Vec3{};
    if (path.is_guided<Kernel>()) normal = with_low_bytes(normal, path.cell);
    rows_.write(PathPart::mis, {normal, bits_as<std::uint32_t>(path.pdf)});
  }

  WARPATH_FUNCTION void store_rare(const Path& path) const {
    const std::uint32_t path_status = status_of<Kernel>(path);
    if ((path_status & status::has_media) != 0) rows_.write(PathPart::media, bits_as<PathRow>(path.media));
    if ((path_status & status::has_passed) != 0) {
      rows_.write(PathPart::passed, {path.receiver_position, path.passed_hulls});
    }
    if ((path_status & status::has_volume) != 0) rows_.write(PathPart::volume, {bits_as<Vec3>(path.volume), 0});
    if (path.is_in_shadow_segment<Kernel>()) {
      rows_.write(PathPart::waiting_origin, {path.waiting.origin, path.waiting.volume});
      rows_.write(PathPart::waiting_direction, {path.waiting.direction, path.waiting.exists});
    }
  }

  WARPATH_FUNCTION void store_unshadowed(const Path& path) const {
    rows_.write(PathPart::unshadowed, {path.unshadowed, bits_as<SamplerWords>(path.sampler).key});
  }

  // These two move the film slot and the sight as well.
  WARPATH_FUNCTION void store_radiance(const Path& path) const {
    const auto sight = static_cast<std::uint32_t>(Kernel::has(feature::compositing) ? path.sight : Sight::ordinary);
    rows_.write(PathPart::radiance, {path.radiance, path.slot | sight << sight_shift});
  }

  WARPATH_FUNCTION void load_radiance(Path& path) const {
    const PathRow row = rows_.read(PathPart::radiance);
    path.radiance = row.vector;
    path.slot = row.word;
    if (!Kernel::has(feature::compositing)) return;
    path.slot &= (1U << sight_shift) - 1;
    path.sight = Sight{row.word >> sight_shift};
  }

  // A camera ray has no pdf, so its row need not have been stored.
  WARPATH_FUNCTION void load_mis(Path& path) const {
    const PathRow row = uses_mis<Kernel> && path.bounces > 0 ? rows_.read(PathPart::mis) : PathRow{};
    path.receiver_normal = row.vector;
    path.pdf = bits_as<float>(row.word);
    if (!path.is_guided<Kernel>()) return;
    path.receiver_normal = with_low_bytes(row.vector, 0);
    path.cell = low_bytes_of(row.vector);
  }

  // The camera or bounce ray. The status word is stored with it, and load_ray() returns that.
  WARPATH_FUNCTION void store_ray(const Path& path, std::uint32_t scheduler_bits = 0) const {
    rows_.write(PathPart::origin, {path.origin, status_of<Kernel>(path) | scheduler_bits << status::scheduler_shift});
    rows_.write(PathPart::direction, {path.direction, path.skipped});
  }

  WARPATH_FUNCTION std::uint32_t load_ray(Path& path) const {
    const PathRow origin = rows_.read(PathPart::origin);
    const PathRow direction = rows_.read(PathPart::direction);
    path.origin = origin.vector;
    path.direction = direction.vector;
    path.skipped = direction.word;
    return origin.word;
  }

  // Everything but the shadow ray.
  WARPATH_FUNCTION Path load_with_ray(std::uint32_t& path_status) const {
    Path ray{};
    path_status = load_ray(ray);
    Path path = load(path_status);
    path.origin = ray.origin;
    path.direction = ray.direction;
    path.skipped = ray.skipped;
    return path;
  }

  WARPATH_FUNCTION void store_shadow_ray(const Ray& ray) const {
    rows_.write(PathPart::shadow_origin, {ray.origin, bits_as<std::uint32_t>(ray.limit)});
    rows_.write(PathPart::shadow_direction, {ray.direction, 0});
  }

  WARPATH_FUNCTION Ray load_shadow_ray() const {
    const PathRow origin = rows_.read(PathPart::shadow_origin);
    return {origin.vector, rows_.read(PathPart::shadow_direction).vector, bits_as<float>(origin.word)};
  }

 private:
  static constexpr int sight_shift = 30;  // a film has at most 2^28 pixels, so slots are below 3 x 2^28

  struct SamplerWords {
    std::uint32_t key, index;
  };

  Rows rows_;
};

// The layout of the persistent schedulers, for a group of paths that one block or warp reuses. A path's first four rows
// are adjacent, and each further part has an array of its own, so that unused parts take no room in the cache. The rows
// stay in the L2 cache and bypass L1, which the tree needs.
class CachedRows {
 public:
  static constexpr std::uint32_t adjacent = 4;
  static constexpr auto per_path = static_cast<std::uint32_t>(PathPart::shadow_origin);

  // Path `index` of group `group`, where every group has `count` paths.
  WARPATH_FUNCTION CachedRows(const PathBuffer& buffer, std::uint32_t group, std::uint32_t count, std::uint32_t index)
      : rows_(buffer.rows), first_(group * count * per_path), count_(count), index_(index) {}

  WARPATH_FUNCTION PathRow read(PathPart part) const {
#ifdef __CUDA_ARCH__
    return bits_as<PathRow>(__ldcg(reinterpret_cast<const uint4*>(address(part))));
#else
    return *address(part);
#endif
  }

  WARPATH_FUNCTION void write(PathPart part, const PathRow& row) const {
#ifdef __CUDA_ARCH__
    __stcg(reinterpret_cast<uint4*>(address(part)), bits_as<uint4>(row));
#else
    *address(part) = row;
#endif
  }

 private:
  WARPATH_FUNCTION PathRow* address(PathPart part) const {
    const auto row = static_cast<std::uint32_t>(part);
    return row < adjacent ? rows_ + (first_ + adjacent * index_) + row : rows_ + (first_ + row * count_ + index_);
  }

  PathRow* rows_;
  std::uint32_t first_, count_, index_;
};

template <typename Kernel>
using CachedPath = StoredPath<Kernel, CachedRows>;

}  // namespace warpath
