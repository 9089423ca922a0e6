// The elements of a COLLADA document: their text, and the references among them.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <pugixml.hpp>

namespace warpath::import::collada {

using Element = pugi::xml_node;

// The id that an attribute such as url="#id" refers to.
std::string id_in(Element element, const char* attribute);

std::vector<std::string_view> words_in(Element element);

// NaN for each word that is not a number. As in Assimp, a number may have a decimal comma.
std::vector<double> numbers_in(Element element);

// The elements that have an id. None may be removed while this is in use.
class ElementsById {
 public:
  explicit ElementsById(Element root);

  // Each gives a null element if there is none.
  Element find(const std::string& tag, const std::string& id) const;
  Element source_of(Element parent, const char* semantic) const;  // the <source> of the parent's <input>

 private:
  std::map<std::pair<std::string, std::string>, Element> elements_;
};

}  // namespace warpath::import::collada
