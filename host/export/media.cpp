#include "host/export/media.h"

#include <fmt/format.h>

#include "host/scene/transform.h"
#include "host/scene/voxel_grid.h"

namespace warpath::exporting {

std::vector<ExportMedium> media_of(const Scene& scene) {
  std::vector<ExportMedium> media;
  media.reserve(scene.media.size());
  for (std::uint32_t i = 0; i < scene.media.size(); ++i) {
    const Medium& medium = scene.media[i];
    media.push_back({medium, medium_id(scene, i), medium.name.empty() ? fmt::format("medium {}", i) : medium.name});
    if (medium.box) media.back().box = relative_to(scene.origin, *medium.box);
  }
  return media;
}

std::string medium_id(const Scene& scene, std::optional<std::uint32_t> index) {
  return index ? fmt::format("medium-{}-{}", *index, slug(scene.media[*index].name)) : "";
}

Double3 value_at(const Float3& factor, const std::optional<VoxelGrid>& grid, const Double3& point) {
  const Double3 value = grid ? sample_grid(*grid, point) : Double3{1, 1, 1};
  return {factor[0] * value[0], factor[1] * value[1], factor[2] * value[2]};
}

}  // namespace warpath::exporting
