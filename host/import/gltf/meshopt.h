// Buffer views under EXT_meshopt_compression or KHR_meshopt_compression.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "host/import/gltf/value.h"

namespace warpath::import::gltf {

// The extension's object; absent for a plain view.
Value meshopt_compression(const Value& view);

// In bytes, once decompressed.
std::uint64_t meshopt_size(const Value& compression);

std::string decode_meshopt(const Value& compression, std::string_view bytes);

}  // namespace warpath::import::gltf
