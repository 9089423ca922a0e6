#include "host/export/mitsuba/medium.h"

#include "host/scene/transform.h"
#include "host/scene/voxel_grid.h"

namespace warpath::exporting {
namespace {

std::string encode_vol(const VoxelGrid& grid) {
  std::string bytes = "VOL\3";
  const auto append = [&](const auto& values) {
    bytes.append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof values[0]);
  };
  constexpr std::uint32_t floats = 1;
  append(std::array{floats, grid.size[0], grid.size[1], grid.size[2], grid.channels});
  append(std::array<float, 6>{0, 0, 0, 1, 1, 1});
  append(grid.values);
  return bytes;
}

// The strongest channel, and the colour over it.
std::pair<float, Float3> split_scale(const Float3& color) {
  const float scale = std::ranges::max(color);
  return {scale, scale > 0 ? Float3{color[0] / scale, color[1] / scale, color[2] / scale} : color};
}

void add_volume(XmlElement parent, const char* name, const Float3& factor, const std::optional<VoxelGrid>& grid,
                const ExportMedium& medium, ExportFolder& folder) {
  XmlElement volume = parent.plugin("volume", grid ? "gridvolume" : "constvolume").attribute("name", name);
  volume.to_world(*medium.box);
  if (!grid) {
    volume.triple("rgb", "value", factor);
    return;
  }
  const VoxelGrid baked = make_grid(grid->size, is_grey(factor) ? grid->channels : 3,
                                    [&](const Double3& point) { return value_at(factor, grid, point); });
  volume.text("filename", folder.add_volume(medium.name, encode_vol(baked)));
}

bool is_axis_aligned(const Transform& box) {
  return std::ranges::all_of(std::array{0, 1, 2}, [&](std::size_t axis) {
    const Double3 edge = unit(column(box, axis));
    return std::max(std::ranges::max(edge), -std::ranges::min(edge)) > 1 - 1e-9;
  });
}

}  // namespace

void add_extinction(XmlElement medium, const Float3& extinction) {
  const auto [scale, color] = split_scale(extinction);
  medium.triple("rgb", "sigma_t", color).number("scale", scale);
}

void add_mitsuba_medium(XmlElement scene, const ExportMedium& medium, ExportFolder& folder) {
  const Medium& source = medium.source;
  XmlElement element = scene.plugin("medium", medium.box ? "heterogeneous" : "homogeneous").attribute("id", medium.id);
  if (medium.box) {
    const auto [scale, color] = split_scale(source.extinction);
    add_volume(element.number("scale", scale), "sigma_t", color, source.extinction_grid, medium, folder);
    add_volume(element, "albedo", source.albedo, source.albedo_grid, medium, folder);
    if (!is_axis_aligned(*medium.box))
      folder.warn("Mitsuba extends a medium whose box is turned to the axis-aligned box around it", medium.name);
  } else {
    add_extinction(element, source.extinction);
    element.triple("rgb", "albedo", source.albedo);
  }
  // With this flag, Mitsuba ends a ray that is in the medium and hits nothing, so the sky is black beyond a box of fog.
  element.flag("has_spectral_extinction", has_colored_extinction(source));
  if (source.anisotropy != 0) element.plugin("phase", "hg").number("g", source.anisotropy);
  if (source.emission != Float3{}) folder.warn("a medium's emission is left out", medium.name);
  if (source.subsurface) folder.warn("Mitsuba counts each scattering below a surface as a bounce", medium.name);
}

}  // namespace warpath::exporting
