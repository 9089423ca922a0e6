// Checks the sizes and the hierarchy of an FBX file, text or binary, without decoding any of its arrays.
#pragma once

#include <string_view>

namespace warpath::import::fbx {

// Throws if the file is past a limit, is of a version that is not read, has a cycle of nodes, on which Assimp would
// run out of stack, or has decimal commas in an array.
void precheck(std::string_view bytes);

}  // namespace warpath::import::fbx
