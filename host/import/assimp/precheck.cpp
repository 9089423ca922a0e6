#include "host/import/assimp/precheck.h"

#include <algorithm>
#include <utility>

#include "host/import/assimp/nesting.h"
#include "host/import/assimp/zip.h"
#include "host/import/common/xml.h"
#include "host/import/diagnose.h"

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

// Returns whether the archive is complete.
bool check_zip(std::string_view bytes) {
  const std::vector<std::string> models = unzip_matching(bytes, ".model");
  std::ranges::for_each(models, check_3mf);
  return !models.empty();
}

// Returns whether the document is complete.
bool check_xml(std::string_view text) {
  check_xml_nesting(text);
  pugi::xml_document document;
  const pugi::xml_parse_result result = document.load_buffer(text.data(), text.size());
  // Assimp takes a damaged X3D document for an empty one.
  if (!result && document.child("X3D")) {
    throw Error(fmt::format("the XML is truncated or damaged ({}); download or export it again", result.description()));
  }
  return result;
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

bool precheck(std::string_view bytes, const std::string& extension, Warnings& warnings) {
  if (is_one_of(extension, {".ac", ".ase", ".dxf", ".nff", ".smd", ".x"})) refuse_utf16(bytes);
  const bool zipped = bytes.starts_with("PK\3\4");
  if (is_one_of(extension, {".ac", ".acc", ".ac3d"})) check_ac_nesting(bytes);
  if (extension == ".amf" && !zipped) check_amf(bytes, warnings);
  const bool text_x = extension == ".x" && bytes.substr(0, 11).ends_with("txt");
  if (text_x || extension == ".ase" || extension == ".ogex") check_brace_nesting(bytes);
  require_ending(bytes, extension);
  if (zipped) return check_zip(bytes);
  return is_one_of(extension, {".irr", ".irrmesh", ".x3d", ".xgl", ".xml"}) && check_xml(bytes);
}

}  // namespace warpath::import::assimp
