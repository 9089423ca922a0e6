// What both peers' writers of media share.
#pragma once

#include "host/export/export_folder.h"

namespace warpath::exporting {

struct ExportMedium {
  const Medium& source;
  std::string id;
  std::string name;
  std::optional<Transform> box;  // relative to Scene::origin
};

std::vector<ExportMedium> media_of(const Scene& scene);

// Empty for a vacuum.
std::string medium_id(const Scene& scene, std::optional<std::uint32_t> index);

// The factor times the grid, if there is one, at a point of the unit cube.
Double3 value_at(const Float3& factor, const std::optional<VoxelGrid>& grid, const Double3& point);

inline bool is_grey(const Float3& color) { return color[0] == color[1] && color[1] == color[2]; }

inline bool has_colored_extinction(const Medium& medium) {
  return !is_grey(medium.extinction) || (medium.extinction_grid && medium.extinction_grid->channels == 3);
}

}  // namespace warpath::exporting
