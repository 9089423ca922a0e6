// Packing a path into the rows of a Wave. Each stage reads only the rows that it needs.
#pragma once

#include "megakernel/schedule/common/tracer.h"

namespace warpath {

// What tracing has found for one path.
struct TraceResult {
  bvh::Hit hit;  // of the bounce ray; a miss if there was none
  std::uint32_t blocked;
};

// One path's place in a wave.
template <typename Kernel>
struct WaveSlot {
  const Wave& wave;
  std::uint32_t side;
  std::uint32_t index;

  WARPATH_FUNCTION void store(const Path& path, Stage stage, const Ray& shadow_ray) const {
    const auto sampler = bits_as<SamplerWords>(path.sampler);
    const std::uint32_t progress = path.bounces | static_cast<std::uint32_t>(stage) << stage_shift;
    write(Part::origin, path.origin, progress);
    write(Part::direction, path.direction, bits_as<std::uint32_t>(shadow_ray.limit));
    write(Part::shadow_origin, shadow_ray.origin, sampler.first);
    write(Part::shadow_direction, shadow_ray.direction, sampler.second);
    write(Part::throughput, path.throughput, path.slot);
    write(Part::radiance, path.radiance, bits_as<std::uint32_t>(path.pdf));
    write(Part::unshadowed, path.unshadowed, bits_as<std::uint32_t>(path.eta_squared));
    if (needs_side_or_medium<Kernel>) write(Part::receiver_normal, path.receiver_normal, path.medium);
  }

  // Fills what tracing needs.
  WARPATH_FUNCTION Stage load_rays(Path& path, Ray& shadow_ray) const {
    const PathRow origin = read(Part::origin);
    const PathRow direction = read(Part::direction);
    const PathRow shadow_origin = read(Part::shadow_origin);
    const PathRow shadow_direction = read(Part::shadow_direction);
    path.origin = origin.vector;
    path.direction = direction.vector;
    path.bounces = origin.word & ((1U << stage_shift) - 1);
    path.sampler = bits_as<Sampler>(SamplerWords{shadow_origin.word, shadow_direction.word});
    shadow_ray = {shadow_origin.vector, shadow_direction.vector, bits_as<float>(direction.word)};
    return static_cast<Stage>(origin.word >> stage_shift);
  }

  WARPATH_FUNCTION Stage load(Path& path) const {
    const PathRow throughput = read(Part::throughput);
    const PathRow radiance = read(Part::radiance);
    const PathRow unshadowed = read(Part::unshadowed);
    const PathRow receiver_normal = needs_side_or_medium<Kernel> ? read(Part::receiver_normal) : PathRow{{}, no_medium};
    path = {.slot = throughput.word,
            .throughput = throughput.vector,
            .radiance = radiance.vector,
            .unshadowed = unshadowed.vector,
            .pdf = bits_as<float>(radiance.word),
            .receiver_normal = receiver_normal.vector,
            .eta_squared = bits_as<float>(unshadowed.word),
            .medium = receiver_normal.word};
    Ray shadow_ray{};
    return load_rays(path, shadow_ray);
  }

  WARPATH_FUNCTION TraceResult result() const { return bits_as<TraceResult>(wave.results()[index]); }
  WARPATH_FUNCTION void store(const TraceResult& result) const { wave.results()[index] = bits_as<PathRow>(result); }

 private:
  static constexpr int stage_shift = 28;

  struct SamplerWords {
    std::uint32_t first, second;
  };

  WARPATH_FUNCTION PathRow read(Part part) const { return read_row(wave.at(side, part, index)); }

  WARPATH_FUNCTION void write(Part part, Vec3 vector, std::uint32_t word) const {
    write_row(wave.at(side, part, index), {vector, word});
  }
};

}  // namespace warpath
