// Building the elements of a Mitsuba scene file. Mitsuba expands $NAME in any attribute, so names from a scene must
// pass through slug().
#pragma once

#include <pugixml.hpp>

#include "host/export/export_material.h"

namespace warpath::exporting {

// A handle to an element, whose document must outlive it.
class XmlElement {
 public:
  explicit XmlElement(pugi::xml_node node) : node_(node) {}

  // These append a child element and return it.
  XmlElement child(const char* tag);
  XmlElement plugin(const char* tag, const char* type);

  // These append an attribute or a property, and return this element.
  XmlElement attribute(const char* name, const std::string& value);
  XmlElement text(const char* name, const std::string& value);
  XmlElement flag(const char* name, bool value);
  XmlElement integer(const char* name, std::int64_t value);
  XmlElement number(const char* name, double value);
  XmlElement triple(const char* tag, const char* name, const Float3& value);
  XmlElement color(const char* name, const Value& value);
  XmlElement scalar(const char* name, const Value& value);
  XmlElement to_world(const Transform& map);
  XmlElement reference(const std::string& id);
  XmlElement reference(const char* name, const std::string& id);  // nothing if the id is empty
  XmlElement copy_children(const pugi::xml_node& source);

 private:
  XmlElement property(const char* tag, const char* name, const std::string& value);
  XmlElement bitmap(const char* name, const Value& value, bool raw);

  pugi::xml_node node_;
};

}  // namespace warpath::exporting
