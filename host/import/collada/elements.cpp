#include "host/import/collada/elements.h"

#include <algorithm>
#include <cmath>

#include "host/import/common/lines.h"
#include "host/import/common/xml.h"

namespace warpath::import::collada {

std::string id_in(Element element, const char* attribute) {
  const std::string url = element.attribute(attribute).value();
  return url.starts_with('#') ? url.substr(1) : url;
}

std::vector<std::string_view> words_in(Element element) {
  std::vector<std::string_view> words;
  for (Lines line(element.child_value()); line.next();) {
    for (std::size_t word = 0; word < line.size(); ++word) words.push_back(line[word]);
  }
  return words;
}

std::vector<double> numbers_in(Element element) {
  std::vector<double> numbers;
  for (const std::string_view word : words_in(element)) {
    std::string text(word);
    std::ranges::replace(text, ',', '.');
    numbers.push_back(parse_number(text).value_or(NAN));
  }
  return numbers;
}

ElementsById::ElementsById(Element root) {
  for_each_element(root, [&](Element element, std::size_t) {
    if (const pugi::xml_attribute id = element.attribute("id")) elements_[{element.name(), id.value()}] = element;
  });
}

Element ElementsById::find(const std::string& tag, const std::string& id) const {
  const auto entry = elements_.find({tag, id});
  return entry != elements_.end() ? entry->second : Element();
}

Element ElementsById::source_of(Element parent, const char* semantic) const {
  return find("source", id_in(parent.find_child_by_attribute("input", "semantic", semantic), "source"));
}

}  // namespace warpath::import::collada
