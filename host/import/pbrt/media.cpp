#include "host/import/pbrt/media.h"

#include "host/import/description/transforms.h"
#include "host/import/diagnose.h"
#include "host/import/pbrt/materials.h"
#include "host/import/pbrt/nanovdb.h"
#include "host/scene/media.h"

namespace warpath::import::pbrt {
namespace {

// Planck's law, scaled to a peak of 1. It is interpolated in a table, since each value takes an integral.
Double3 glow(double kelvin) {
  constexpr double coldest = 100;
  constexpr double steps_per_octave = 80;
  static const std::vector<Double3> table = [] {
    std::vector<Double3> values(1024);
    for (std::size_t i = 0; i < values.size(); ++i) {
      const double each = coldest * std::exp2(static_cast<double>(i) / steps_per_octave);
      values[i] = blackbody(each) * (1 / (4.0957e-15 * std::pow(each, 5)));  // Wien's peak, in blackbody()'s units
    }
    return values;
  }();
  if (!(kelvin > coldest)) return {};
  const double place = std::min(std::log2(kelvin / coldest) * steps_per_octave, static_cast<double>(table.size() - 2));
  const auto below = static_cast<std::size_t>(place);
  return table[below] + (table[below + 1] - table[below]) * (place - std::floor(place));
}

VoxelGrid glow_of(const VoxelGrid& temperatures, const Entity& entity) {
  const double offset = entity.number("temperatureoffset", entity.number("temperaturecutoff", 0));
  const double scale = entity.number("temperaturescale", 1);
  return make_grid(temperatures.size, 3,
                   [&](const Double3& at) { return glow((sample_grid(temperatures, at)[0] - offset) * scale); });
}

Medium coefficients_of(const Entity& entity, Sources& sources) {
  const std::string preset = entity.type == "homogeneous" ? entity.text("preset", "") : "";
  const std::optional<Coefficients> measured = measured_coefficients(preset);
  if (!measured && !preset.empty())
    sources.warn(entity.where, fmt::format("the preset {} is not known, and is ignored", quote(preset)));
  const Coefficients own =
      measured ? *measured
               : Coefficients{coefficient(entity, "sigma_a", sources), coefficient(entity, "sigma_s", sources)};
  const double scale = entity.number("scale", 1);
  return Coefficients{own.absorption * scale, own.scattering * scale}.medium();
}

Double3 emission_of(const Entity& entity, Sources& sources) {
  return entity.find("Le") != nullptr ? illuminant(entity, "Le", sources) : Double3{};
}

GridSize size_of(const Entity& entity) {
  GridSize size{};
  std::uint64_t padded = 1;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    size[axis] = entity.integer(std::string("n") + "xyz"[axis], 1, 1, VoxelGrid::max_voxels);
    entity.where.check(voxel_limit, padded *= size[axis] + 2);
  }
  return size;
}

std::optional<VoxelGrid> listed_grid(const Entity& entity, const char* key, std::uint32_t channels) {
  const GridSize size = size_of(entity);
  const std::span<const double> numbers = entity.exactly(key, checked_voxels(size) * channels);
  if (numbers.empty()) return std::nullopt;
  return VoxelGrid{size, channels, {numbers.begin(), numbers.end()}};
}

// pbrt interpolates towards zeros beyond a grid, so each gets a border of them, and the box grows to hold it.
void set_box_with_border(Medium& medium, const Entity& entity) {
  const GridSize size = size_of(entity);
  Double3 voxel{};
  for (std::size_t axis = 0; axis < 3; ++axis) voxel[axis] = 1.0 / size[axis];
  const Transform grown = translation_by(voxel * -1) * scaling_by(Double3{1, 1, 1} + voxel * 2);
  for (std::optional<VoxelGrid>* grid : grid_slots(medium)) {
    if (!*grid) continue;
    *grid = PlacedGrid{std::move(**grid)}.resampled(grown, {size[0] + 2, size[1] + 2, size[2] + 2},
                                                    grid == &medium.albedo_grid);
  }
  Double3 low = entity.triple("p0", {});
  Double3 high = entity.triple("p1", {1, 1, 1});
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (low[axis] > high[axis]) std::swap(low[axis], high[axis]);
  }
  medium.box = translation_by(low) * scaling_by(high - low) * grown;
}

Medium uniform_grid(const Entity& entity, Sources& sources) {
  Medium medium = coefficients_of(entity, sources);
  entity.require("density");
  medium.extinction_grid = listed_grid(entity, "density", 1);
  std::optional<VoxelGrid> colors = listed_grid(entity, "temperature", 1);
  if (colors) colors = glow_of(*colors, entity);
  medium.emission = narrow(colors ? Double3{film_gain, film_gain, film_gain} : emission_of(entity, sources));
  const std::optional<VoxelGrid> scales = listed_grid(entity, "Lescale", 1);
  if (medium.emission != Float3{}) {
    medium.emission_grid = make_grid(size_of(entity), colors ? 3 : 1, [&](const Double3& at) {
      // Without scales, pbrt has a grid of one voxel, which fades from the middle to the faces.
      double fade = 1;
      for (const double coordinate : at) fade *= 1 - std::abs(coordinate - 0.5);
      return (colors ? sample_grid(*colors, at) : Double3{1, 1, 1}) * (scales ? sample_grid(*scales, at)[0] : fade);
    });
  }
  set_box_with_border(medium, entity);
  return medium;
}

Medium rgb_grid(const Entity& entity) {
  const std::optional<VoxelGrid> absorption = listed_grid(entity, "sigma_a", 3);
  const std::optional<VoxelGrid> scattering = listed_grid(entity, "sigma_s", 3);
  if (!scattering) entity.require("sigma_a");
  const auto coefficients_at = [&](const Double3& at) {
    const auto value = [&](const auto& grid) { return grid ? sample_grid(*grid, at) : Double3{1, 1, 1}; };
    return Coefficients{value(absorption), value(scattering)};
  };
  const GridSize size = size_of(entity);
  const auto grey = [](double value) { return narrow({value, value, value}); };
  Medium medium{.extinction = grey(entity.number("scale", 1))};
  medium.extinction_grid = make_grid(size, 3, [&](const Double3& at) { return coefficients_at(at).extinction(); });
  // An empty voxel's albedo is still interpolated with its neighbours', so it takes theirs.
  medium.albedo_grid = make_grid(size, 3, [&](const Double3& at) {
    Coefficients sum = coefficients_at(at);
    for (unsigned corner = 0; corner < 8; ++corner) {
      Double3 beside = at;
      for (std::size_t axis = 0; axis < 3; ++axis) beside[axis] += ((corner >> axis & 1U) - 0.5) / size[axis];
      const Coefficients near = coefficients_at(beside);
      sum = {sum.absorption + near.absorption * 1e-7, sum.scattering + near.scattering * 1e-7};
    }
    return sum.albedo();
  });
  medium.emission_grid = listed_grid(entity, "Le", 3);
  const double scale = entity.number("Lescale", 1);
  if (medium.emission_grid) medium.emission = grey(film_gain * scale);
  set_box_with_border(medium, entity);
  return medium;
}

Medium nanovdb_grid(const Entity& entity, Sources& sources) {
  Medium medium = coefficients_of(entity, sources);
  const Parameter& file = entity.require("filename");
  const std::filesystem::path path = sources.require(file.where, file.word());
  const std::array names{entity.text("gridname", "density"), entity.text("temperaturename", "temperature")};
  std::optional<PlacedGrid> density;
  std::optional<PlacedGrid> temperatures;
  try {
    const SharedBytes bytes = read_unpacked(path);
    density = read_nanovdb(bytes.view, names[0]);
    if (!density) throw Error(fmt::format("it has no grid {}; give its name as \"gridname\"", quote(names[0])));
    temperatures = read_nanovdb(bytes.view, names[1]);
  } catch (const Error& error) {
    file.where.fail(quote(file.word()) + ": " + error.what());
  }
  if (temperatures) {
    const double scale = film_gain * entity.number("Lescale", 1);
    medium.emission = narrow({scale, scale, scale});
    medium.emission_grid = glow_of(temperatures->resampled(density->box, density->grid.size, false), entity);
  }
  medium.box = density->box;
  medium.extinction_grid = std::move(density->grid);
  return medium;
}

std::optional<Medium> convert(const Entity& entity, Sources& sources) {
  if (entity.type == "uniformgrid") return uniform_grid(entity, sources);
  if (entity.type == "rgbgrid") return rgb_grid(entity);
  if (entity.type == "nanovdb") return nanovdb_grid(entity, sources);
  if (entity.type != "homogeneous") {
    entity.warn_of_type(sources, "is left out");
    return std::nullopt;
  }
  Medium medium = coefficients_of(entity, sources);
  medium.emission = narrow(emission_of(entity, sources) * entity.number("Lescale", 1));
  return medium;
}

}  // namespace

std::optional<std::uint32_t> Media::named(const Reference& reference) {
  if (reference.name.empty()) return std::nullopt;
  const auto found = statements_.media.find(reference.name);
  if (found == statements_.media.end())
    reference.where.fail(fmt::format("there is no medium {}; define it", quote(reference.name)));
  const auto [entry, added] = indices_.try_emplace(reference.name);
  if (!added || is_one_of(statements_.integrator.type, {"path", "simplepath"})) return entry->second;
  const auto& [entity, to_world] = found->second;
  std::optional<Medium> medium = convert(entity, sources_);
  if (!medium) return std::nullopt;
  medium->name = entity.name;
  medium->anisotropy = static_cast<float>(entity.number("g", 0));
  medium->emission = narrow(widen(medium->emission) * exposure_);
  if (medium->box) medium->box = to_world * *medium->box;
  entity.warn_of_unread(sources_);
  return entry->second = list_.add(entity.where, std::move(*medium), sources_);
}

}  // namespace warpath::import::pbrt
