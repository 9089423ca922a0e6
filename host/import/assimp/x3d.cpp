#include "host/import/assimp/x3d.h"

#include <sstream>

#include <boost/algorithm/string/replace.hpp>

#include "host/import/common/lines.h"
#include "host/import/common/xml.h"

namespace warpath::import::assimp {

std::optional<std::string> rewrite_x3d_textures(std::string_view text) {
  pugi::xml_document document;
  if (!document.load_buffer(text.data(), text.size())) return std::nullopt;
  bool changed = false;
  for_each_element(document, [&](pugi::xml_node element, std::size_t) {
    pugi::xml_attribute url = element.attribute("url");
    std::string_view name = trimmed(url.value());
    if (element.name() != std::string_view("ImageTexture") || name.empty()) return;
    if (name.starts_with('"')) name = name.substr(1, name.find('"', 1) - 1);
    // Assimp needs the closing quote in a word of its own.
    url = ('"' + boost::replace_all_copy(std::string(name), " ", "%20") + " \"").c_str();
    changed = true;
  });
  if (!changed) return std::nullopt;
  std::ostringstream stream;
  document.save(stream, "", pugi::format_raw, pugi::encoding_utf8);
  return std::move(stream).str();
}

}  // namespace warpath::import::assimp
