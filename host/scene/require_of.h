// Refusing one part of a scene.
#pragma once

#include <string_view>

#include <fmt/format.h>

#include <warpath/error.h>

namespace warpath {

// The message reads as "the scene's mesh 3 names a vertex that does not exist".
inline void require_of(bool holds, std::string_view kind, std::size_t index, std::string_view fault) {
  if (!holds) throw Error(fmt::format("the scene's {} {} {}", kind, index, fault));
}

}  // namespace warpath
