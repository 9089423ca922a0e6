// Which glTF extensions are honoured.
#pragma once

#include "host/import/gltf/value.h"
#include "host/import/warnings.h"

namespace warpath::import::gltf {

// Refuses any other extension that the document requires, and warns of any other that it uses.
void check_extensions(const Value& root, Warnings& warnings);

}  // namespace warpath::import::gltf
