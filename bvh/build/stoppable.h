// A CPU build that can be cancelled.
#pragma once

#include <optional>
#include <stop_token>

#include "bvh/build/tree.h"

namespace warpath::bvh {

// As the other build_tree, but returns nothing soon after a stop is requested.
std::optional<Tree> build_tree(std::span<const SourceMesh> meshes, std::span<const SourceInstance> instances,
                               Layout layout, Builder builder, const std::stop_token& stop);

}  // namespace warpath::bvh
