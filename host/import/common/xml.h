// XML documents, parsed by pugixml.
#pragma once

#include <functional>
#include <string_view>

#include <pugixml.hpp>

namespace warpath::import {

// Calls visit(element, depth) for each element in document order, without recursion. The root element has depth 0.
// Throws if elements nest past the limit.
void for_each_element(pugi::xml_node document, const std::function<void(pugi::xml_node, std::size_t)>& visit);

// The same for a file that Assimp is about to read. It visits the elements before any syntax error, and leaves that
// error for Assimp to report.
void scan_xml(std::string_view text, const std::function<void(pugi::xml_node, std::size_t)>& visit);

}  // namespace warpath::import
