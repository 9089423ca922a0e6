// Encoding pixels as JPEG, half-float EXR and NumPy files. Rows run from the top. Each returns the file's bytes, runs
// on the calling thread only, and may be called by many threads at once.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace warpath {

bool is_jpeg_name(const std::filesystem::path& file);

// Throws if a side is longer than libjpeg allows, which is a little less than a render may have.
void require_jpeg_size(std::uint32_t width, std::uint32_t height);

// Of 8-bit sRGB, at quality 95 without chroma subsampling.
std::string encode_jpeg(std::span<const std::uint8_t> rgb, std::uint32_t width, std::uint32_t height);

// Values past the largest half float become that.
std::string encode_half_exr(std::span<const float> rgba, std::uint32_t width, std::uint32_t height);

enum class NpyType { float32, int32 };

// `shape` has two or more dimensions.
std::string encode_npy(std::span<const std::byte> values, NpyType type, const std::vector<std::size_t>& shape);

}  // namespace warpath
