// Walking through a compiled mesh one primitive at a time.
#pragma once

#include <algorithm>

#include "host/compile/compiled_scene.h"

namespace warpath {

// Without the empty ones.
inline std::vector<TriangleRun> runs_by_id(const CompiledGeometry& geometry) {
  std::vector<TriangleRun> runs = geometry.runs;
  std::erase_if(runs, [](const TriangleRun& run) { return run.first_id == run.end_id; });
  std::ranges::sort(runs, {}, &TriangleRun::first_id);
  return runs;
}

// Calls `visit(material, first, end)` with indices in the mesh. `runs` is from runs_by_id().
template <typename Visit>
void for_each_run(const bvh::SourceMesh& mesh, std::span<const TriangleRun> runs, const Visit& visit) {
  for (std::size_t first = 0; first < mesh.size();) {
    const TriangleRun& run = *std::ranges::upper_bound(runs, std::uint32_t{mesh[first].id}, {}, &TriangleRun::end_id);
    const std::size_t end = first + run.end_id - run.first_id;
    visit(run.material, first, end);
    first = end;
  }
}

}  // namespace warpath
