// What the reader and the writer of warpath's EXR format share. docs/exr.md describes the format.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <ImfForward.h>

#include <warpath/image.h>

namespace warpath {

inline constexpr std::uint32_t exr_format_version = 1;
inline constexpr const char* sums_part_name = "warpath.sums";

// Starts OpenEXR's own threads on the first call, and returns how many there are.
int exr_threads();

// Writes the format version, and the provenance if there is one.
void write_provenance(const Image& image, Imf::Header& header);

// Sets `format_version`, and `provenance` if the header has one in a version that this build knows.
void read_provenance(const Imf::Header& header, const std::string& name, Image& image);

// Declares the channels and attributes of the part that holds the image's sums.
void describe_sums(const Image& image, Imf::Header& header);

// The sums' channels, from that part's header, with no words yet.
FilmSums read_sums_description(const Imf::Header& header, const std::string& name);

// Throws unless the words are those that were written.
void verify_sums(const Imf::Header& header, const std::string& name, const FilmSums& sums);

// Where in `sums.words` each channel of that part lies.
Imf::FrameBuffer sums_buffer(const FilmSums& sums, const Imf::Header& header);

}  // namespace warpath
