// Converts an MTL material. docs/import.md states the rules.
#pragma once

#include <filesystem>
#include <string>

#include "host/import/common/material.h"
#include "host/import/obj/mtl_file.h"
#include "host/import/textures/bitmap_queue.h"

namespace warpath::import::obj {

// Textures are looked for from the library's folder, and then from the model's.
ImportedMaterial convert_mtl(const std::string& name, const MtlMaterial& source,
                             const std::filesystem::path& model_folder, BitmapQueue& bitmaps, Warnings& warnings);

}  // namespace warpath::import::obj
