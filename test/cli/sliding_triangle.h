// An animated model for the tests of the program.
#pragma once

#include <array>

#include "test/support/scratch_folder.h"

namespace warpath::test {

// Writes STEM.gltf and its buffer. The triangle (0, 0, 0), (1, 0, 0), (0, 1, 0), named "sail", slides by 3 along +X in
// the one second of the clip "slide". Its emission triples meanwhile.
inline void write_sliding_triangle(const ScratchFolder& folder, const std::string& stem) {
  folder.write(stem + ".gltf", R"({"asset": {"version": "2.0"}, "nodes": [{"mesh": 0}],
    "materials": [{"doubleSided": true, "emissiveFactor": [1, 1, 1]}],
    "meshes": [{"name": "sail", "primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
    "animations": [{"name": "slide", "samplers": [{"input": 1, "output": 2}, {"input": 1, "output": 3}], "channels": [
      {"sampler": 0, "target": {"node": 0, "path": "translation"}},
      {"sampler": 1, "target": {"path": "pointer", "extensions": {"KHR_animation_pointer":
        {"pointer": "/materials/0/extensions/KHR_materials_emissive_strength/emissiveStrength"}}}}]}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"},
                  {"bufferView": 0, "byteOffset": 36, "componentType": 5126, "count": 2, "type": "SCALAR"},
                  {"bufferView": 0, "byteOffset": 44, "componentType": 5126, "count": 2, "type": "VEC3"},
                  {"bufferView": 0, "byteOffset": 68, "componentType": 5126, "count": 2, "type": "SCALAR"}],
    "bufferViews": [{"buffer": 0, "byteLength": 76}], "buffers": [{"byteLength": 76, "uri": "sail.bin"}]})");
  const std::array<float, 19> numbers{0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 1, 0, 0, 0, 3, 0, 0, 1, 3};
  folder.write(std::filesystem::path(stem).replace_filename("sail.bin"),
               {reinterpret_cast<const char*>(numbers.data()), sizeof numbers});
}

}  // namespace warpath::test
