// From compiled instances, triangles and materials back to the G-buffer's ids, which follow the Scene's order.
#pragma once

#include <cstdint>
#include <vector>

#include "bvh/math/function.h"

namespace warpath {

struct CompiledGeometry;
struct Scene;

struct SourceTriangleId {
  std::uint32_t instance, triangle;
};

// Compiled triangles with consecutive ids, from one primitive.
struct SourceRun {
  static constexpr std::uint32_t in_order = 0xFFFFFFFFU;

  std::uint32_t first_id;
  SourceTriangleId first;     // its instance is 0 unless it is flattened
  std::uint32_t first_index;  // in SourceIdView::indices; `in_order` if no triangle was dropped or split
};

struct SourceIdView {
  const SourceRun* runs;  // by rising `first_id`, from 0
  std::uint32_t run_count;
  const std::uint32_t* indices;    // of triangles in their primitive
  const std::uint32_t* instances;  // by compiled instance
  const std::uint32_t* materials;

  WARPATH_FUNCTION SourceTriangleId source_of(std::uint32_t instance, std::uint32_t id) const {
    const SourceRun* run = runs;
    for (std::uint32_t count = run_count; count > 1; count -= count / 2) {
      if (run[count / 2].first_id <= id) run += count / 2;
    }
    const std::uint32_t place = id - run->first_id;
    return {
        run->first.instance != 0 ? run->first.instance : instances[instance],
        run->first.triangle + (run->first_index == SourceRun::in_order ? place : indices[run->first_index + place])};
  }
};

// Where a TriangleRun came from.
struct RunSource {
  SourceTriangleId first;              // as in SourceRun
  std::vector<std::uint32_t> indices;  // of its triangles in their primitive; empty if they are all there, once each
};

struct SourceRuns {
  std::vector<SourceRun> runs;
  std::vector<std::uint32_t> indices;
};

SourceRuns source_runs_of(const CompiledGeometry& geometry);

// One for each material.
std::vector<std::uint32_t> material_ids_of(const Scene& scene);

}  // namespace warpath
