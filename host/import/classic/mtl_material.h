// What an MTL material means. docs/import.md states the rules.
#pragma once

#include <filesystem>
#include <string>

#include "host/import/classic/material.h"
#include "host/import/classic/mtl_file.h"
#include "host/import/textures/bitmap_queue.h"

namespace warpath::import {

// Textures are looked for from the library's folder, and then from the model's.
ClassicMaterial convert_mtl(const std::string& name, const MtlMaterial& source,
                            const std::filesystem::path& model_folder, BitmapQueue& bitmaps, Warnings& warnings);

}  // namespace warpath::import
