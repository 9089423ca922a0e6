#include "host/import/assimp/nesting.h"

#include <map>
#include <vector>

#include "host/import/common/lines.h"
#include "host/import/common/node_graph.h"
#include "host/import/common/xml.h"

namespace warpath::import::assimp {

void check_3mf_nesting(std::string_view text) {
  constexpr std::int64_t build = INT64_MIN;
  NodeGraph<std::int64_t> graph;
  int object = 0;
  scan_xml(text, [&](pugi::xml_node element, std::size_t) {
    const std::string_view name = element.name();
    if (name == "object") object = element.attribute("id").as_int();
    if (name == "component") graph.link(object, element.attribute("objectid").as_int());
    if (name == "item") graph.link(build, element.attribute("objectid").as_int());
  });
  graph.check_expansion(build, [](std::int64_t id) { return std::to_string(id); });
}

void check_xml_nesting(std::string_view text) {
  NodeGraph<std::size_t> graph;
  std::vector<std::string> names{""};
  std::map<std::string, std::size_t> defined;
  std::vector<std::size_t> owners{0};  // for the document and each open element, the nearest ancestor with a DEF
  scan_xml(text, [&](pugi::xml_node element, std::size_t depth) {
    owners.resize(depth + 1);
    owners.push_back(owners.back());
    if (const auto used = defined.find(element.attribute("USE").value()); used != defined.end()) {
      graph.link(owners.back(), used->second);
    } else if (const std::string name = element.attribute("DEF").value(); !name.empty()) {
      graph.link(owners.back(), names.size());
      owners.back() = defined[name] = names.size();
      names.push_back(name);
    }
  });
  graph.check_expansion(0, [&](std::size_t node) { return names[node]; });
}

void check_brace_nesting(std::string_view text) {
  std::uint64_t depth = 0;
  for (const char letter : text) {
    if (letter == '{') depth_limit.check(++depth);
    if (letter == '}' && depth > 0) --depth;
  }
}

void check_ac_nesting(std::string_view text) {
  std::vector<double> unread;  // for each open object, its children that are still to come
  for (Lines lines(text); lines.next();) {
    if (lines[0] != "kids") continue;
    if (!unread.empty()) --unread.back();
    unread.push_back(parse_number(lines[1]).value_or(0));
    depth_limit.check(unread.size());
    while (!unread.empty() && unread.back() < 1) unread.pop_back();
  }
}

}  // namespace warpath::import::assimp
