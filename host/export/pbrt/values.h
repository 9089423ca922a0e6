// Colours, points and transforms in pbrt's syntax.
#pragma once

#include <string>

#include <warpath/scene.h>

namespace warpath::exporting {

// A parameter of three numbers, with a space before it. `declaration` is its type and name.
std::string pbrt_triple(std::string_view declaration, const Float3& value);

// A ConcatTransform statement.
std::string pbrt_transform(const Transform& map);

}  // namespace warpath::exporting
