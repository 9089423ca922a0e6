#include "host/export/pbrt/medium.h"

#include <fmt/ranges.h>

#include "host/export/pbrt/values.h"
#include "host/import/pbrt/media.h"
#include "host/scene/media.h"
#include "host/scene/transform.h"
#include "host/scene/voxel_grid.h"

namespace warpath::exporting {
namespace {

// pbrt has one size for all of a medium's grids, and fades them over their outer half voxel, which should be thin.
GridSize common_size(const Medium& medium) {
  constexpr std::uint32_t least = 32;
  GridSize size{1, 1, 1};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    for (const std::optional<VoxelGrid>* grid : grid_slots(medium)) {
      if (*grid) size[axis] = std::max(size[axis], (*grid)->size[axis]);
    }
    size[axis] *= (least + size[axis] - 1) / size[axis];
  }
  import::checked_voxels(size);
  return size;
}

import::Coefficients split(const Double3& extinction, const Double3& albedo) {
  const Double3 scattering{extinction[0] * albedo[0], extinction[1] * albedo[1], extinction[2] * albedo[2]};
  return {extinction - scattering, scattering};
}

std::string coefficients(const Medium& medium) {
  const auto [absorption, scattering] = split(widen(medium.extinction), widen(medium.albedo));
  return pbrt_triple("rgb sigma_a", narrow(absorption)) + pbrt_triple("rgb sigma_s", narrow(scattering));
}

std::string grids(const Medium& medium) {
  const GridSize size = common_size(medium);
  const auto listed = [&](const char* declaration, std::uint32_t channels, const auto& rule) {
    return fmt::format("\n  \"{}\" [{}]", declaration, fmt::join(make_grid(size, channels, rule).values, " "));
  };
  const std::string sides =
      fmt::format(R"( "integer nx" {} "integer ny" {} "integer nz" {})", size[0], size[1], size[2]);
  const bool emits = medium.emission != Float3{};
  if (!emits && !medium.albedo_grid && (!medium.extinction_grid || medium.extinction_grid->channels == 1)) {
    const auto density = [&](const Double3& at) { return value_at({1, 1, 1}, medium.extinction_grid, at); };
    return R"("uniformgrid")" + sides + coefficients(medium) + listed("float density", 1, density);
  }
  std::string text = R"("rgbgrid")" + sides;
  const auto split_at = [&](const Double3& at) {
    return split(value_at(medium.extinction, medium.extinction_grid, at),
                 value_at(medium.albedo, medium.albedo_grid, at));
  };
  text += listed("rgb sigma_a", 3, [&](const Double3& at) { return split_at(at).absorption; });
  text += listed("rgb sigma_s", 3, [&](const Double3& at) { return split_at(at).scattering; });
  if (!emits) return text;
  text += listed("rgb Le", 3, [&](const Double3& at) { return value_at(medium.emission, medium.emission_grid, at); });
  return text + fmt::format(R"( "float Lescale" {:.7g})", 1 / import::pbrt::film_gain);
}

}  // namespace

std::string pbrt_medium(const ExportMedium& medium, ExportFolder& folder) {
  const Medium& source = medium.source;
  std::string lines = "Identity\n";
  if (medium.box) {
    folder.warn("pbrt fades a medium in a box over the outer half voxel of its grid", medium.name);
    lines += pbrt_transform(*medium.box) + '\n';
  }
  lines += fmt::format(R"(MakeNamedMedium "{}" "string type" )", medium.id);
  lines +=
      medium.box ? grids(source) : R"("homogeneous")" + coefficients(source) + pbrt_triple("rgb Le", source.emission);
  return lines + fmt::format(" \"float g\" {}\n", source.anisotropy);
}

}  // namespace warpath::exporting
