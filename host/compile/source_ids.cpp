#include "host/compile/source_ids.h"

#include <algorithm>

#include "host/compile/compiled_scene.h"

namespace warpath {

SourceRuns source_runs_of(const CompiledGeometry& geometry) {
  SourceRuns table;
  for (std::size_t at = 0; at < geometry.runs.size(); ++at) {
    const TriangleRun& run = geometry.runs[at];
    const RunSource& source = geometry.run_sources[at];
    if (run.first_id == run.end_id) continue;
    const auto first_index = static_cast<std::uint32_t>(table.indices.size());
    table.runs.push_back({run.first_id, source.first, source.indices.empty() ? SourceRun::in_order : first_index});
    table.indices.insert(table.indices.end(), source.indices.begin(), source.indices.end());
  }
  std::ranges::sort(table.runs, {}, &SourceRun::first_id);
  return table;
}

std::vector<std::uint32_t> material_ids_of(const Scene& scene) {
  std::vector<std::uint32_t> ids = scene.material_ids;
  std::uint32_t last = ids.empty() ? 0 : std::ranges::max(ids);
  while (ids.size() < scene.materials.size()) ids.push_back(++last);
  ids.resize(scene.materials.size());
  return ids;
}

}  // namespace warpath
