// A guide's distributions, as they are built from a pilot's sums.
#include <catch2/catch_test_macros.hpp>

#include "host/backend/guide_build_task.h"
#include "host/render/guiding/light_groups.h"
#include "megakernel/shade/lights.h"
#include "test/shade/fixtures.h"

namespace warpath::test {
namespace {

// Learned from uneven sums, with peaks on the map's middle, edge and corner.
GuideCell learned_cell(const LightGroups& groups = {.priors = {1}}) {
  const auto sums = std::make_unique<CellSums>();
  Random random;
  for (CellSums::Table* table : {&sums->sky, &sums->bounces}) {
    for (auto& row : table->bins) {
      for (PilotSum& bin : row) bin.add(random.one() < 0.5F ? random.one() : 0);
    }
    for (PilotSum* peak : {&table->bins[16][15], &table->bins[0][9], &table->bins[31][31]}) peak->add(30);
  }
  for (PilotSum& group : sums->groups) group.add(1e5F * random.one());
  GuideCell cell{};
  GuideBuildTask task{.sums = sums.get(), .cells = &cell, .cell_count = 1};
  std::ranges::copy(groups.priors, task.priors);
  for (const auto stage : {GuideBuildTask::Stage::weigh_rows, GuideBuildTask::Stage::build}) {
    task.stage = stage;
    for (std::uint32_t row = 0; row < task.count(); ++row) task.run(row);
  }
  return cell;
}

}  // namespace

TEST_CASE("A table draws each bin with its pmf, and directions with its pdf") {
  const GuideCell cell = learned_cell();
  constexpr std::uint32_t side = DirectionTable::side;
  std::vector<double> chances;
  chances.reserve(std::size_t{side} * side);
  for (std::uint32_t bin = 0; bin < side * side; ++bin)
    chances.push_back(DirectionBin{bin / side, bin % side}.pmf(cell.sky));
  CHECK(std::ranges::min(chances) > 0);
  Random random;
  const auto draw_bin = [&] {
    const DirectionBin bin = DirectionBin::of<ExactMath>(sample_direction<ExactMath>(cell.sky, random.two()));
    return std::optional<std::size_t>(bin.row * side + bin.column);
  };
  CHECK(fit_choices(draw_bin, chances));
  CHECK(fit_directions([&] { return std::optional(sample_direction<ExactMath>(cell.sky, random.two())); },
                       [&](Vec3 direction) { return direction_pdf<ExactMath>(cell.sky, direction); }));
}

TEST_CASE("A cell samples the sky with the pdf that MIS gives a ray that escapes") {
  Lighting lighting{.sky_radiance = {1, 1, 1}};
  for (const bool has_map : {false, true}) {
    if (has_map)
      lighting.sky_map =
          Bitmap{.width = 2, .height = 2, .texels = std::vector<float>{9, 9, 9, 1, 1, 1, 1, 1, 2, 2, 2, 1, 0, 0, 0, 1}};
    const LitScene scene({}, lighting);
    const LightGroups groups = light_groups_of(scene.compiled);
    const GuideCell cell = learned_cell(groups);
    Random random;
    const auto draw = [&] {
      return std::optional(
          sample_light<General>(scene.view, {}, {}, random.sampler(), 2, &cell, &groups.cut).direction);
    };
    CHECK(fit_directions(draw, [&](Vec3 direction) {
      return guided_sky_pdf<ExactMath>(cell, direction, sky_toward<General>(scene.view.sky, direction).pdf);
    }));
  }
}

TEST_CASE("A cell chooses among many emitters with the pmf that MIS gives a ray that hits one") {
  Scene lamps{.meshes = {{}}, .instances = {{}}, .materials = {{.emission = {1, 1, 1}, .double_sided = true}}};
  Primitive& all = lamps.meshes[0].primitives.emplace_back();
  Random random;
  constexpr std::uint32_t count = 200;
  for (std::uint32_t at = 0; at < count; ++at) {
    const Vec3 corner{static_cast<float>(at), random.between(5, 9), random.between(-50, 50)};
    for (const Vec3 offset : {Vec3{}, {0.9F, 0, 0}, {0, 0, random.between(1, 3)}})
      all.positions.push_back(to_float3(corner + offset));
    all.triangles.push_back({3 * at, 3 * at + 1, 3 * at + 2});
  }
  const LitScene scene(lamps);
  const LightGroups groups = light_groups_of(scene.compiled);
  const GuideCell cell = learned_cell(groups);
  const Receiver receiver{{70, 0, 0}, {0, 1, 0}};
  std::vector<double> chances;
  for (std::uint32_t id = 0; id < count; ++id) {
    const LightTrail trail = trail_to<General>(scene.view, 0, id);
    const std::uint32_t group = groups.cut.group_of_trail[trail % 256];
    const LightCut::Subtree subtree = groups.cut.subtrees[group];
    chances.push_back(cell.groups.pmf(group) *
                      emitter_pmf<General>(scene.view, subtree.root, trail >> subtree.depth, receiver, 0, id));
  }
  const auto draw = [&] {
    const LightSample light =
        sample_light<General>(scene.view, receiver.position, receiver, random.sampler(), 2, &cell, &groups.cut);
    return std::optional(static_cast<std::size_t>(light.target.x + 0.05F));
  };
  CHECK(fit_choices(draw, chances));
}

TEST_CASE("A guided BSDF draws directions with the mixed pdf that its weight divides by") {
  const GuideCell cell = learned_cell();
  const BounceGuide<ExactMath> guide{&cell.bounces, 0.4F};
  const LitScene scene(scene_of({plastic(0.5F)}));
  for (const bool lambertian : {true, false}) {
    const MaterialParameters parameters{.lambertian = lambertian,
                                        .base_color = splat(0.5F),
                                        .normal = zenith,
                                        .roughness = 0.5F,
                                        .reflectance = splat(0.04F),
                                        .specular = 1};
    const Bsdf<General> bsdf(scene.view.tables, parameters, zenith, direction_at(0.7F), false);
    Random random;
    int misweighted = 0;
    const auto draw = [&]() -> std::optional<Vec3> {
      const BsdfSample sample = bsdf.sample(random.one(), random.two(), guide);
      if (sample.pdf == 0) return {};
      misweighted +=
          !close(sample.weight * guide.mixed_pdf(sample.in, sample.pdf), bsdf.evaluate(sample.in).value, 1e-4F);
      return sample.in;
    };
    CHECK(fit_directions(draw, [&](Vec3 in) { return in.z > 0 ? guide.mixed_pdf(in, bsdf.evaluate(in).pdf) : 0; }));
    CHECK(misweighted == 0);
  }
}

}  // namespace warpath::test
