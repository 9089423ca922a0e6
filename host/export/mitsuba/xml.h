// The elements of a Mitsuba scene file, as lines of text. Nothing is escaped: names from a scene must pass slug().
#pragma once

#include "host/export/look.h"

namespace warpath::exporting::xml {

std::string element(std::string_view tag, std::string_view attributes, std::string_view children = {});
std::string plugin(std::string_view tag, std::string_view type, std::string_view children, std::string_view id = {});
std::string reference(std::string_view id);

std::string text(std::string_view name, std::string_view value);
std::string flag(std::string_view name, bool value);
std::string integer(std::string_view name, std::int64_t value);
std::string number(std::string_view name, double value);
std::string triple(std::string_view tag, std::string_view name, const Float3& value);
std::string to_world(const Transform& map);

// A constant, or a bitmap.
std::string color(std::string_view name, const Value& value);
std::string scalar(std::string_view name, const Value& value);

}  // namespace warpath::exporting::xml
