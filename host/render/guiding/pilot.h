// Learning the guide of a film's views on one device.
//
// A view's guide depends on the scene and on that view's settings alone: not on its crop, the samples that are asked
// for, the other views, the tree or the clock. So every shard, rank and resumed run learns the same.
#pragma once

#include <warpath/settings.h>

#include "host/backend/resident_scene.h"
#include "megakernel/path/render_view.h"

namespace warpath {

struct LearnedGuide {
  Guide guide{};
  std::vector<std::uint32_t> first_samples;  // by view, as GuideGrid::first_sample
  std::vector<Allocation> allocations;
  std::uint64_t put_off_until = UINT64_MAX;  // the first sample of any view that would have been guided too late

  // Whether it is also the guide of a render that ends there.
  bool lasts_until(std::uint64_t end_sample) const { return end_sample <= put_off_until; }
};

// Whether a view may be guided before its sample `end_sample`.
bool may_be_guided(const CompiledScene& scene, const Settings& view, std::uint64_t end_sample);

// `render` is that of `views`. Views whose guide would begin at `end_sample` or later get none.
LearnedGuide learn_guide(const ResidentScene& scene, const RenderView& render, std::span<const Settings> views,
                         std::uint64_t end_sample);

}  // namespace warpath
