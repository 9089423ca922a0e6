// The part of check_scene() that concerns animation. All of these throw an Error that names the fault.
#pragma once

#include <span>

#include <warpath/scene.h>

#include "host/scene/require_of.h"
#include "host/system/require.h"

namespace warpath {

inline constexpr double max_time = 1e9;

inline void require_time(double time) { require_within("`Settings::time`", time, -max_time, max_time); }

void check_nodes(const Animation& animation);

// That each object's node, if it has one, is among so many.
template <typename Object>
void check_attached(const std::vector<Object>& objects, std::string_view kind, std::size_t nodes) {
  for (std::size_t i = 0; i < objects.size(); ++i)
    require_of(!objects[i].node || *objects[i].node < nodes, kind, i, "names a node that does not exist");
}

// The scene's other indices must be in range.
void check_animation(const Scene& scene);

}  // namespace warpath
