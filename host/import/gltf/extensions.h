// Which glTF extensions are supported.
#pragma once

#include "host/import/gltf/value.h"
#include "host/import/warnings.h"

namespace warpath::import::gltf {

// Refuses an unsupported extension that the document requires, and warns of one that it only uses.
void check_extensions(const Value& root, Warnings& warnings);

}  // namespace warpath::import::gltf
