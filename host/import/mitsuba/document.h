// The elements of a Mitsuba scene, with includes read, $parameters replaced and references resolved.
//
// Each plugin is an Entity whose kind is its tag. A parameter's type is its tag too. A transform holds the top three
// rows of its matrix, and a spectrum one value, or wavelengths and values in turn, or a file's name. Names of versions
// before 2.0 are turned from camelCase to snake_case.
#pragma once

#include <deque>

#include "host/import/description/parameters.h"

namespace warpath::import::mitsuba {

struct Element : Entity {
  bool is_legacy = false;  // from a file of a version before 2.0
};

class Document {
 public:
  explicit Document(Sources& sources);

  const Element& root() const { return elements_.front(); }

  // The element that the parameter holds or refers to; null if it is a plain value.
  const Element* element_of(const Parameter& parameter) const;

  // Those of that kind, under any name. They are marked as read.
  std::vector<const Element*> children(const Entity& parent, std::string_view kind) const;

  // The first of them, or null. Only that one is marked as read.
  const Element* child(const Entity& parent, std::string_view kind) const;

 private:
  std::deque<Element> elements_;
};

// A string in lower case, for the choices whose case Mitsuba ignores.
std::string keyword_of(const Entity& entity, std::string_view key, std::string_view fallback = {});

// The identity if it is absent.
Transform transform_of(const Entity& entity, std::string_view key);

}  // namespace warpath::import::mitsuba
