#include "host/export/mitsuba/xml.h"

#include <fmt/ranges.h>

namespace warpath::exporting {

XmlElement XmlElement::child(const char* tag) { return XmlElement(node_.append_child(tag)); }
XmlElement XmlElement::plugin(const char* tag, const char* type) { return child(tag).attribute("type", type); }

XmlElement XmlElement::attribute(const char* name, const std::string& value) {
  node_.append_attribute(name) = value.c_str();
  return *this;
}

XmlElement XmlElement::property(const char* tag, const char* name, const std::string& value) {
  child(tag).attribute("name", name).attribute("value", value);
  return *this;
}

XmlElement XmlElement::text(const char* name, const std::string& value) { return property("string", name, value); }
XmlElement XmlElement::flag(const char* name, bool value) { return property("boolean", name, fmt::to_string(value)); }

XmlElement XmlElement::integer(const char* name, std::int64_t value) {
  return property("integer", name, fmt::to_string(value));
}

XmlElement XmlElement::number(const char* name, double value) {
  return property("float", name, fmt::to_string(static_cast<float>(value)));
}

XmlElement XmlElement::triple(const char* tag, const char* name, const Float3& value) {
  return property(tag, name, fmt::to_string(fmt::join(value, ", ")));
}

XmlElement XmlElement::bitmap(const char* name, const Value& value, bool raw) {
  const char* wrap = value.wrap == Wrap::repeat ? "repeat" : value.wrap == Wrap::clamp ? "clamp" : "mirror";
  XmlElement texture = plugin("texture", "bitmap").attribute("name", name);
  texture.text("filename", value.file).flag("raw", raw);
  texture.text("wrap_mode", wrap).text("filter_type", value.nearest ? "nearest" : "bilinear");
  return *this;
}

// Not `raw`, so that Mitsuba's spectral variants can read it too.
XmlElement XmlElement::color(const char* name, const Value& value) {
  return value.file.empty() ? triple("rgb", name, value.constant) : bitmap(name, value, false);
}

// `raw`, because a scalar may exceed 1.
XmlElement XmlElement::scalar(const char* name, const Value& value) {
  return value.file.empty() ? number(name, value.constant[0]) : bitmap(name, value, true);
}

XmlElement XmlElement::to_world(const Transform& map) {
  const auto row = [&](std::size_t index) { return fmt::join(map.rows[index], " "); };
  XmlElement matrix = child("transform").attribute("name", "to_world").child("matrix");
  matrix.attribute("value", fmt::format("{:.9g} {:.9g} {:.9g} 0 0 0 1", row(0), row(1), row(2)));
  return *this;
}

XmlElement XmlElement::reference(const std::string& id) {
  child("ref").attribute("id", id);
  return *this;
}

XmlElement XmlElement::reference(const char* name, const std::string& id) {
  if (!id.empty()) child("ref").attribute("name", name).attribute("id", id);
  return *this;
}

XmlElement XmlElement::copy_children(const pugi::xml_node& source) {
  for (const pugi::xml_node& each : source) node_.append_copy(each);
  return *this;
}

}  // namespace warpath::exporting
