// Following a ray through a participating medium, to where it scatters or for its transmittance.
//
// In a homogeneous medium, a channel is chosen by the ray's weight and samples the distance, under the balance
// heuristic. In a grid, this is spectral tracking (Kutz et al., "Spectral and Decomposition Tracking for Rendering
// Heterogeneous Volumes", 2017), which for a ray that may not scatter is ratio tracking (Novak et al. 2014). Absorption
// only lowers the weight.
#pragma once

#include "megakernel/scene/scene_view.h"
#include "megakernel/shade/sampler.h"

namespace warpath {

inline constexpr float log2_of_e = 1.44269504F;

template <typename Math>
WARPATH_FUNCTION Vec3 exp_of_minus(Vec3 depth) {
  return {Math::exp2(depth.x * -log2_of_e), Math::exp2(depth.y * -log2_of_e), Math::exp2(depth.z * -log2_of_e)};
}

template <typename Math>
WARPATH_FUNCTION float sample_optical_depth(float u) {
  return max(Math::log2(1 - u) * (-1 / log2_of_e), 0.0F);
}

// Trilinear, at a point of the unit cube. It is 1 if there is no grid.
WARPATH_FUNCTION Vec3 read_voxels(const float* values, const VoxelRecord& grid, Vec3 point) {
  if (grid.channels == 0) return splat(1);
  struct Axis {
    std::uint32_t index, step;
    float fraction;
  };
  const auto axis = [](float at, std::uint32_t size, std::uint32_t stride) {
    const float place = clamp(fmaf(at, static_cast<float>(size), -0.5F), 0.0F, static_cast<float>(size - 1));
    const std::uint32_t index = min(static_cast<std::uint32_t>(place), size - 1);
    return Axis{index * stride, index + 1 < size ? stride : 0, place - static_cast<float>(index)};
  };
  const Axis x = axis(point.x, grid.size_x, grid.channels);
  const Axis y = axis(point.y, grid.size_y, grid.channels * grid.size_x);
  const Axis z = axis(point.z, grid.size_z, grid.channels * grid.size_x * grid.size_y);
  const auto row = [&](const float* at) { return mix(at[0], at[x.step], x.fraction); };
  const auto slice = [&](const float* at) { return mix(row(at), row(at + y.step), y.fraction); };
  const auto channel = [&](const float* at) { return mix(slice(at), slice(at + z.step), z.fraction); };
  const float* first = values + grid.first + (x.index + y.index + z.index);
  const float red = channel(first);
  return grid.channels == 1 ? splat(red) : Vec3{red, channel(first + 1), channel(first + 2)};
}

// The part of a ray that lies in a medium's box. `origin` and `direction` are in the unit cube's space.
struct VolumeSpan {
  static constexpr float farthest = 1e30F;

  Vec3 origin{}, direction{}, inverse{};
  float entry = 0, exit = 0;

  template <typename Math>
  static WARPATH_FUNCTION VolumeSpan of(const VolumeRecord& volume, const Ray& ray) {
    VolumeSpan span{.exit = min(ray.limit, farthest)};
    if (!volume.bounded) return span;
    span.origin = volume.to_cube * (ray.origin - volume.corner);
    span.direction = volume.to_cube * ray.direction;
    const float least = max_component(abs(span.direction)) * 0x1p-40F;
    const auto invert = [&](float d) { return Math::reciprocal(copysignf(max(fabsf(d), least), d)); };
    span.inverse = {invert(span.direction.x), invert(span.direction.y), invert(span.direction.z)};
    const Vec3 low = -span.origin * span.inverse;
    const Vec3 high = (splat(1) - span.origin) * span.inverse;
    span.entry = max(max_component(min(low, high)), 0.0F);
    span.exit = min(-max_component(-max(low, high)), span.exit);
    return span;
  }

  WARPATH_FUNCTION float length() const { return max(exit - entry, 0.0F); }
};

// What a medium does to a ray.
struct Flight {
  Vec3 weight;                // the ray's, at its end
  Vec3 emitted{};             // times the weight that the ray had there
  float distance = infinity;  // at which it scatters
};

template <typename Math>
WARPATH_FUNCTION Flight fly_homogeneous(const VolumeRecord& volume, const VolumeSpan& span, Vec3 weight, bool scatters,
                                        Vec2 u) {
  const Vec3 passed = exp_of_minus<Math>(volume.extinction * span.length());
  Flight flight{weight * passed};
  if (!scatters) return flight;
  flight.emitted = weight * volume.emission * (splat(1) - volume.albedo) * (splat(1) - passed);
  if (!(max_component(volume.albedo * weight) > 0)) return flight;

  const Vec3 pmf = weight * Math::reciprocal(weight.x + weight.y + weight.z);
  const float extinction = volume.extinction[u.y < pmf.x ? 0 : u.y < pmf.x + pmf.y ? 1 : 2];
  const float depth = sample_optical_depth<Math>(u.x);
  const bool collides = depth < extinction * span.length();
  const float distance = collides ? Math::divide(depth, extinction) : 0;
  const Vec3 pdfs = collides ? volume.extinction * exp_of_minus<Math>(volume.extinction * distance) : passed;
  const float pdf = dot(pmf, pdfs);
  flight.weight = pdf > 1e-30F ? weight * (pdfs * Math::reciprocal(pdf)) : Vec3{};
  if (!collides) return flight;
  flight.weight *= volume.albedo;
  flight.distance = span.entry + distance;
  return flight;
}

// Steps through the cells of a grid of majorants (Amanatides and Woo 1987).
class MajorantWalk {
 public:
  template <typename Math>
  WARPATH_FUNCTION MajorantWalk(Math /*policy*/, const VoxelRecord& grid, const VolumeSpan& span)
      : size_{static_cast<float>(grid.size_x), static_cast<float>(grid.size_y), static_cast<float>(grid.size_z)} {
    const Vec3 place = madd(span.direction, span.entry, span.origin) * size_;
    cell_ = min(max({floorf(place.x), floorf(place.y), floorf(place.z)}, splat(0)), size_ - splat(1));
    step_ = span.inverse * Vec3{Math::reciprocal(size_.x), Math::reciprocal(size_.y), Math::reciprocal(size_.z)};
    const Vec3 ahead{step_.x > 0 ? 1.0F : 0.0F, step_.y > 0 ? 1.0F : 0.0F, step_.z > 0 ? 1.0F : 0.0F};
    next_ = (cell_ + ahead - place) * step_;
  }

  // There are fewer than 2^24 cells.
  WARPATH_FUNCTION std::uint32_t cell() const {
    return static_cast<std::uint32_t>(fmaf(fmaf(cell_.z, size_.y, cell_.y), size_.x, cell_.x));
  }

  // From the span's entry.
  WARPATH_FUNCTION float exit() const { return min(min(next_.x, next_.y), next_.z); }

  // Returns false if it has left the grid.
  WARPATH_FUNCTION bool advance() {
    const auto along = [](float& cell, float& next, float step, float size) {
      cell += copysignf(1, step);
      next += fabsf(step);
      return cell >= 0 && cell < size;
    };
    const float nearest = exit();
    if (next_.x == nearest) return along(cell_.x, next_.x, step_.x, size_.x);
    if (next_.y == nearest) return along(cell_.y, next_.y, step_.y, size_.y);
    return along(cell_.z, next_.z, step_.z, size_.z);
  }

 private:
  Vec3 size_, cell_, step_, next_;
};

// A ray that meets more tentative collisions than this in one flight is absorbed.
inline constexpr int max_collisions = 1 << 16;

// `u` is for the first collision, and `bits` for all later ones.
template <typename Math>
WARPATH_FUNCTION Flight fly_grid(const VolumeRecord& volume, const float* values, const VolumeSpan& span, Vec3 weight,
                                 bool scatters, Vec2 u, std::uint32_t bits) {
  const auto random = [&] { return unit_float(hash(bits += 0x9E3779B9U)); };
  const float dim = 0.125F * max_component(weight);
  const Vec3 start = madd(span.direction, span.entry, span.origin);
  MajorantWalk walk(Math{}, volume.majorants, span);
  Flight flight{weight};
  float depth = sample_optical_depth<Math>(u.x);
  float distance = 0;
  for (int collisions = 0; collisions < max_collisions; ++collisions) {
    float majorant = 0;
    while (true) {
      majorant = values[volume.majorants.first + walk.cell()];
      const float end = clamp(walk.exit(), distance, span.length());
      const float in_cell = majorant * (end - distance);
      if (depth < in_cell) break;
      depth -= in_cell;
      distance = end;
      if (distance >= span.length() || !walk.advance()) return flight;
    }
    const float inverse_majorant = Math::reciprocal(majorant);
    distance = fmaf(depth, inverse_majorant, distance);
    const Vec3 point = madd(span.direction, distance, start);
    const Vec3 real =
        min(volume.extinction * read_voxels(values, volume.extinction_grid, point) * inverse_majorant, splat(1));
    const Vec3 onward = flight.weight * (splat(1) - real);
    Vec3 scattered{};
    if (scatters) {
      const Vec3 albedo = min(volume.albedo * read_voxels(values, volume.albedo_grid, point), splat(1));
      scattered = flight.weight * real * albedo;
      if (volume.emits) {
        const Vec3 emission = volume.emission * read_voxels(values, volume.emission_grid, point);
        flight.emitted = madd(flight.weight * real * (splat(1) - albedo), emission, flight.emitted);
      }
    }

    // A dim ray plays Russian roulette, in the same choice.
    const float total = max(mean(scattered) + mean(onward), dim * (1.0F / 3));
    const float choice = u.y * total;
    if (choice < mean(scattered))
      return {scattered * Math::divide(total, mean(scattered)), flight.emitted, span.entry + distance};
    if (!(choice < mean(scattered) + mean(onward))) break;
    flight.weight = onward * Math::divide(total, mean(onward));
    depth = sample_optical_depth<Math>(random());
    u.y = random();
  }
  return {{}, flight.emitted};
}

// `ray` has a unit direction. Without `scatters`, the result's weight is `weight` times the transmittance.
template <typename Kernel>
WARPATH_FUNCTION Flight fly(const Volumes& volumes, std::uint32_t index, const Ray& ray, Vec3 weight, bool scatters,
                            const Sampler& sampler, std::uint32_t dimension) {
  using Math = typename Kernel::Math;
  if (index == no_volume) return {weight};
  const VolumeRecord& volume = volumes.records[index];
  const VolumeSpan span = VolumeSpan::of<Math>(volume, ray);
  if (!(span.length() > 0)) return {weight};
  const Vec2 u = sampler.two(dimension);
  if (!Kernel::has(feature::voxel_grids) || volume.majorants.channels == 0)
    return fly_homogeneous<Math>(volume, span, weight, scatters, u);
  return fly_grid<Math>(volume, volumes.values, span, weight, scatters, u, sampler.white(dimension));
}

}  // namespace warpath
