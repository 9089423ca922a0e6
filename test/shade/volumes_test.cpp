// The phase function, free flights and majorants.
#include "host/compile/volumes.h"

#include <catch2/catch_test_macros.hpp>

#include "megakernel/shade/phase.h"
#include "megakernel/shade/tracking.h"
#include "test/shade/fixtures.h"

namespace warpath::test {

TEST_CASE("Henyey and Greenstein's directions have its value as their pdf") {
  const Vec3 ahead = direction_at(0.3F);
  Random random;
  for (const float g : {-0.7F, 0.0F, 1e-6F, 0.3F, 0.8F}) {
    const HenyeyGreenstein<ExactMath> phase{g};
    CHECK(fit_directions([&] { return std::optional(phase.sample(ahead, random.two())); },
                         [&](Vec3 direction) { return phase.value(dot(direction, ahead)); }));
  }
  CHECK(HenyeyGreenstein<ExactMath>{0.5F}.value(1) > HenyeyGreenstein<ExactMath>{0.5F}.value(-1));
}

TEST_CASE("No point of a grid exceeds its cell's majorant, and flights end as its optical depth says") {
  Random random;
  VoxelGrid grid{{19, 9, 33}};
  for (int at = 0; at < 19 * 9 * 33; ++at)
    grid.values.push_back(random.one() < 0.003F ? 30 : random.one() * random.one());
  const CompiledVolumes compiled =
      compile_volumes({.media = {{.extinction = {4, 4, 4}, .box = Transform{}, .extinction_grid = grid}}});
  const VolumeRecord& volume = compiled.records[0];
  const auto extinction = [&](Vec3 at) {
    return 4 * read_voxels(compiled.values.data(), volume.extinction_grid, at).x;
  };
  int exceeded = 0;
  for (int at = 0; at < 200000; ++at) {
    const VolumeSpan span = VolumeSpan::of<ExactMath>(volume, {random.in_cube(0.5F) + splat(0.5F), zenith, 1});
    const std::uint32_t cell = MajorantWalk(ExactMath{}, volume.majorants, span).cell();
    exceeded += extinction(span.origin) > compiled.values[volume.majorants.first + cell] * 1.00001F;
  }
  CHECK(exceeded == 0);

  const Ray ray{{0.95F, 0.1F, 0.02F}, unit({-0.7F, 0.5F, 0.9F}), 1};
  constexpr int steps = 50;
  std::vector<double> chances;
  double depth = 0;
  for (int step = 0; step < steps; ++step) {
    const double before = std::exp(-depth);
    for (int part = 0; part < 100; ++part)
      depth +=
          extinction(madd(ray.direction, (static_cast<float>(100 * step + part) + 0.5F) / (100 * steps), ray.origin)) /
          (100 * steps);
    chances.push_back(before - std::exp(-depth));
  }
  const auto draw = [&]() -> std::optional<std::size_t> {
    const float distance =
        fly<General>({&volume, compiled.values.data()}, 0, ray, splat(1), true, random.sampler(), 2).distance;
    return distance < 1 ? std::optional(static_cast<std::size_t>(distance * steps)) : std::nullopt;
  };
  CHECK(fit_choices(draw, chances));
}

}  // namespace warpath::test
