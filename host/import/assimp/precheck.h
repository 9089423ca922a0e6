// Checks on a file before Assimp reads it. Assimp allocates whatever a file asks for, and reads some truncated files
// as if they were whole.
#pragma once

#include <string>
#include <string_view>

#include "host/import/warnings.h"

namespace warpath::import::assimp {

// Throws if the file is past a limit, has a cycle of nodes, lacks its format's end marker, or is UTF-16 where that
// cannot be read. Warns of what Assimp will leave out. Other damage is left for Assimp to report. `extension` is in
// lower case. Returns whether the file is known to be complete.
bool precheck(std::string_view bytes, const std::string& extension, Warnings& warnings);

}  // namespace warpath::import::assimp
