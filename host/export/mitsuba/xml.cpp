#include "host/export/mitsuba/xml.h"

#include <fmt/ranges.h>

namespace warpath::exporting::xml {
namespace {

template <typename Printable>
std::string property(std::string_view tag, std::string_view name, const Printable& value) {
  return element(tag, fmt::format(R"(name="{}" value="{}")", name, value));
}

// Colours are not `raw`, so that the spectral variants read them too. Numbers are, since they may exceed 1.
std::string bitmap(std::string_view name, const Value& value, bool raw) {
  const char* wrap = value.wrap == Wrap::repeat ? "repeat" : value.wrap == Wrap::clamp ? "clamp" : "mirror";
  return element("texture", fmt::format(R"(type="bitmap" name="{}")", name),
                 text("filename", value.file) + flag("raw", raw) + text("wrap_mode", wrap) +
                     text("filter_type", value.nearest ? "nearest" : "bilinear"));
}

}  // namespace

std::string element(std::string_view tag, std::string_view attributes, std::string_view children) {
  if (children.empty()) return fmt::format("<{} {}/>\n", tag, attributes);
  std::string lines = fmt::format("<{} {}>\n", tag, attributes);
  for (const char letter : children) {
    if (lines.back() == '\n') lines += "  ";
    lines += letter;
  }
  return lines + fmt::format("</{}>\n", tag);
}

std::string plugin(std::string_view tag, std::string_view type, std::string_view children, std::string_view id) {
  return element(tag, fmt::format(R"(type="{}"{})", type, id.empty() ? "" : fmt::format(R"( id="{}")", id)), children);
}

std::string reference(std::string_view id) { return element("ref", fmt::format(R"(id="{}")", id)); }

std::string text(std::string_view name, std::string_view value) { return property("string", name, value); }
std::string flag(std::string_view name, bool value) { return property("boolean", name, value); }
std::string integer(std::string_view name, std::int64_t value) { return property("integer", name, value); }
std::string number(std::string_view name, double value) { return property("float", name, static_cast<float>(value)); }

std::string triple(std::string_view tag, std::string_view name, const Float3& value) {
  return property(tag, name, fmt::format("{}", fmt::join(value, ", ")));
}

std::string to_world(const Transform& map) {
  const auto row = [&](std::size_t index) { return fmt::format("{:.9g}", fmt::join(map.rows[index], " ")); };
  return element("transform", R"(name="to_world")",
                 element("matrix", fmt::format(R"(value="{} {} {} 0 0 0 1")", row(0), row(1), row(2))));
}

std::string color(std::string_view name, const Value& value) {
  return value.file.empty() ? triple("rgb", name, value.constant) : bitmap(name, value, false);
}

std::string scalar(std::string_view name, const Value& value) {
  return value.file.empty() ? number(name, value.constant[0]) : bitmap(name, value, true);
}

}  // namespace warpath::exporting::xml
