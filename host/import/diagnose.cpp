#include "host/import/diagnose.h"

#include <algorithm>
#include <array>
#include <fstream>

#include <boost/algorithm/string/predicate.hpp>

#include <warpath/error.h>

#include "host/system/git_lfs.h"

namespace warpath::import {
namespace {

using namespace std::string_view_literals;

bool is_archive(std::string_view start) {
  constexpr std::array signatures{"PK\3\4"sv, "\x1F\x8B\x08"sv, "Rar!"sv, "7z\xBC\xAF"sv, "\3757zXZ"sv};
  return std::ranges::any_of(signatures, [&](std::string_view signature) { return start.starts_with(signature); });
}

bool is_web_page(std::string_view start) {
  start.remove_prefix(std::min(start.size(), start.find_first_not_of(" \t\r\n")));
  return boost::istarts_with(start, "<!doctype html") || boost::istarts_with(start, "<html");
}

}  // namespace

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

std::string read_start(const std::filesystem::path& file, std::size_t size) {
  std::ifstream stream(file, std::ios::binary);
  if (!stream) throw Error("cannot read it; check its permissions");
  std::string start(size, '\0');
  start.resize(stream.read(start.data(), static_cast<std::streamsize>(size)).gcount());
  return start;
}

void refuse_non_model(std::string_view start, const std::string& extension) {
  if (start.empty()) throw Error("the file is empty; download or export it again");
  if (is_lfs_pointer(start)) throw Error(lfs_pointer_fault);
  if (is_web_page(start)) throw Error("this is a web page, not a model; download the raw file that it shows");
  if (is_one_of(extension, {".blend", ".blend1"}) || start.starts_with("BLENDER")) {
    throw Error("this is Blender's own .blend format; in Blender, choose File > Export > glTF 2.0");
  }
  if (is_one_of(extension, {".max", ".c4d", ".ma", ".mb", ".skp", ".usd", ".usda", ".usdc", ".usdz"})) {
    throw Error(extension + " files are not read; export the model as glTF 2.0");
  }
  if (extension == ".mtl") throw Error("an MTL file holds only materials; give the OBJ file that uses it");
  const bool zipped_format = is_one_of(extension, {".3mf", ".amf", ".pk3", ".zgl"});
  if (is_archive(start) && !zipped_format) throw Error("this is an archive; unpack it, and give the model inside");
}

void refuse_utf16(std::string_view start) {
  const bool marked = start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF");
  const bool spaced = start.size() >= 4 && (start[0] == 0) != (start[1] == 0) && (start[0] == 0) == (start[2] == 0) &&
                      (start[1] == 0) == (start[3] == 0);
  if (marked || spaced) throw Error("the text is UTF-16; save it as UTF-8");
}

void refuse_zero_tail(std::string_view text) {
  constexpr std::size_t min_zeros = 16;  // some exporters write a string's terminator
  if (!text.ends_with(std::string(min_zeros, '\0'))) return;
  throw Error("the text ends in zero bytes, so it is truncated; download it again or, if it is whole, remove them");
}

Error truncated() { return Error("the file is truncated; download or export it again"); }

Error no_triangles() { return Error("it has no triangles, so there is nothing to draw; export it with its meshes"); }

Error only_points_and_lines() {
  return Error(
      "it has no faces, so it is a point cloud, only lines, or truncated; make a mesh of it or export it again");
}

}  // namespace warpath::import
