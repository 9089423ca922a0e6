#include "host/import/assimp/precheck.h"

#include <algorithm>
#include <utility>

#include "host/import/assimp/nesting.h"
#include "host/import/assimp/zip.h"
#include "host/import/common/lines.h"
#include "host/import/common/xml.h"
#include "host/import/diagnose.h"
#include "host/import/limits.h"

namespace warpath::import::assimp {
namespace {

constexpr std::size_t npos = std::string_view::npos;

void check_3mf(std::string_view model) {
  // The production extension. Assimp would leave those objects out without a word.
  if (model.find(" p:path=") != npos) {
    throw Error("its objects lie in several files of the 3MF, which is not read; export the model as STL or plain 3MF");
  }
  check_3mf_nesting(model);
}

void check_zip(std::string_view bytes) {
  for (const std::string& model : unzip_matching(bytes, ".model")) check_3mf(model);
}

// The counts of vertices and of faces follow a keyword, on its line or the next. Each item takes a line.
void check_off(std::string_view bytes) {
  Lines lines(bytes);
  if (!lines.next() || !lines[0].ends_with("OFF") || lines[0].ends_with("nOFF")) return;
  const std::size_t first = lines.size() > 1 ? 1 : 0;
  if (first == 0) lines.next();
  const auto count = [&](std::size_t word) {
    const double number = lines.number(word);
    return number > 0 ? static_cast<std::uint64_t>(std::min(number, 0x1p60)) : 0;
  };
  vertex_limit.check(count(first));
  triangle_limit.check(count(first + 1));
  std::uint64_t missing = count(first) + count(first + 1);
  while (missing > 0 && lines.next()) --missing;
  if (missing > 0) throw truncated();
}

// Assimp reads only the first volume of each mesh.
void check_amf(std::string_view text, Warnings& warnings) {
  std::uint64_t lost = 0;
  scan_xml(text, [&](pugi::xml_node element, std::size_t) {
    if (element.name() == std::string_view("volume") && element.previous_sibling("volume")) ++lost;
  });
  warnings.add_count("AMF volumes after the first of their mesh ignored (export the model as 3MF or STL)", lost);
}

void require_ending(std::string_view bytes, const std::string& extension) {
  constexpr std::size_t tail = 256;  // room for blank lines and comments
  for (const auto& [format, mark] : {std::pair(".dxf", "EOF"), std::pair(".cob", "END "), std::pair(".smd", "\nend")}) {
    if (extension == format && bytes.find(mark, bytes.size() - std::min(tail, bytes.size())) == npos) throw truncated();
  }
}

}  // namespace

void precheck(std::string_view bytes, const std::string& extension, Warnings& warnings) {
  if (is_one_of(extension, {".ac", ".ase", ".dxf", ".nff", ".off", ".smd", ".x"})) refuse_utf16(bytes);
  if (extension == ".off") check_off(bytes);
  const bool zipped = bytes.starts_with("PK\3\4");
  if (zipped) check_zip(bytes);
  if (is_one_of(extension, {".ac", ".acc", ".ac3d"})) check_ac_nesting(bytes);
  if (extension == ".amf" && !zipped) check_amf(bytes, warnings);
  if (is_one_of(extension, {".irr", ".irrmesh", ".x3d", ".xgl", ".xml"})) check_xml_nesting(bytes);
  const bool text_x = extension == ".x" && bytes.substr(0, 11).ends_with("txt");
  if (text_x || extension == ".ase" || extension == ".ogex") check_brace_nesting(bytes);
  require_ending(bytes, extension);
}

}  // namespace warpath::import::assimp
