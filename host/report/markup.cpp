#include "host/report/markup.h"

#include <sstream>

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <fmt/format.h>
#include <pugixml.hpp>

#include "host/system/one_line.h"

namespace warpath::report {

std::string escape_markup(std::string_view text) {
  std::string line = one_line(text);
  for (const char* not_in_xml : {"\xEF\xBF\xBE", "\xEF\xBF\xBF"}) {
    for (std::size_t at = line.find(not_in_xml); at != std::string::npos; at = line.find(not_in_xml, at))
      line.replace(at, 3, "\uFFFD");
  }
  pugi::xml_document document;
  document.append_child(pugi::node_pcdata).set_value(line.c_str());
  std::ostringstream escaped;
  document.print(escaped, "", pugi::format_raw);
  return escaped.str();
}

std::string to_base64(std::string_view bytes) {
  namespace iterators = boost::archive::iterators;
  using Encoder = iterators::base64_from_binary<iterators::transform_width<std::string_view::const_iterator, 6, 8>>;
  std::string text(Encoder(bytes.begin()), Encoder(bytes.end()));
  text.resize((bytes.size() + 2) / 3 * 4, '=');
  return text;
}

std::string html_page(std::string_view title, std::string_view style, std::string_view body) {
  return fmt::format(R"html(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>{}</title>
<style>{}</style>
{}</html>
)html",
                     escape_markup(title), style, body);
}

}  // namespace warpath::report
