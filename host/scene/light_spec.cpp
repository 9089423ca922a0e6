#include <map>
#include <numbers>
#include <optional>

#include <boost/algorithm/string.hpp>
#include <boost/lexical_cast/try_lexical_convert.hpp>
#include <fmt/ranges.h>

#include <warpath/error.h>
#include <warpath/light_spec.h>

#include "host/scene/lights.h"
#include "host/scene/transform.h"

namespace warpath {
namespace {

struct KindSyntax {
  Light::Kind kind;
  std::vector<std::string> fields;
};

const std::map<std::string, KindSyntax>& kinds() {
  static const std::map<std::string, KindSyntax> all{
      {"point", {Light::Kind::point, {"position", "intensity", "color"}}},
      {"spot", {Light::Kind::spot, {"position", "direction", "target", "angle", "inner-angle", "intensity", "color"}}},
      {"sun", {Light::Kind::directional, {"direction", "angle", "intensity", "color"}}},
      {"area", {Light::Kind::area, {"position", "direction", "target", "size", "up", "intensity", "color"}}}};
  return all;
}

// Without the spaces around each part.
std::vector<std::string> split(const std::string& text, char delimiter) {
  std::vector<std::string> parts;
  boost::split(parts, text, [&](char letter) { return letter == delimiter; });
  for (std::string& part : parts) boost::trim(part);
  return parts;
}

float radians(double degrees) { return static_cast<float>(degrees * std::numbers::pi / 180); }

class LightSpec {
 public:
  explicit LightSpec(const std::string& text) : text_(text) {
    const std::vector<std::string> parts = split(boost::to_lower_copy(text), ':');
    name_ = parts.front();
    if (!kinds().contains(name_)) refuse("begin with point, spot, sun or area, as in point:position=4,6,1");
    const KindSyntax& syntax = kinds().at(name_);
    kind_ = syntax.kind;
    for (const std::string& part : std::span(parts).subspan(1)) {
      const std::size_t equals = part.find('=');
      if (equals == std::string::npos) refuse(fmt::format("write \"{}\" as NAME=VALUE", part));
      const std::string field = boost::trim_copy(part.substr(0, equals));
      if (std::ranges::count(syntax.fields, field) == 0)
        refuse(fmt::format("{} has no \"{}\"; choose from {}", name_, field, fmt::join(syntax.fields, ", ")));
      if (!fields_.emplace(field, part.substr(equals + 1)).second) refuse(field + " is given twice; keep one");
    }
  }

  Light light() const {
    Light light{.name = name_, .kind = kind_};
    const Double3 intensity = color("intensity");
    const Double3 tint = color("color");
    light.intensity = narrow({intensity[0] * tint[0], intensity[1] * tint[1], intensity[2] * tint[2]});
    if (kind_ != Light::Kind::directional) set_position(light, required_vector("position"));
    if (kind_ != Light::Kind::point) light.direction = narrow(unit(direction()));
    if (kind_ == Light::Kind::directional) light.angle = radians(angle("angle", 0, 180));
    if (kind_ == Light::Kind::spot) {
      const double outer = angle("angle", 90, 180);
      if (outer == 0) refuse("give an angle above 0");
      light.outer_cone = radians(outer / 2);
      light.inner_cone = radians(angle("inner-angle", 0, outer) / 2);
    }
    if (const auto size = numbers<2>("size", "WxH or one number", 'x', true))
      light.size = {static_cast<float>((*size)[0]), static_cast<float>((*size)[1])};
    if (const auto up = numbers<3>("up", "X,Y,Z")) light.up = narrow(unit(*up));
    if (const std::string fault = fault_of(light); !fault.empty()) refuse("it " + fault);
    return light;
  }

 private:
  [[noreturn]] void refuse(const std::string& cause) const {
    throw Error(fmt::format("`Staging::lights` \"{}\": {}", text_, cause));
  }

  // With `repeats`, one number stands for all.
  template <std::size_t Count>
  std::optional<std::array<double, Count>> numbers(const std::string& field, std::string_view shape,
                                                   char delimiter = ',', bool repeats = false) const {
    const auto found = fields_.find(field);
    if (found == fields_.end()) return {};
    std::vector<std::string> parts = split(found->second, delimiter);
    if (repeats && parts.size() == 1) parts = std::vector(Count, parts.front());
    std::array<double, Count> values{};
    bool readable = parts.size() == Count;
    for (std::size_t i = 0; readable && i < Count; ++i)
      readable = boost::conversion::try_lexical_convert(parts[i], values[i]);
    if (!readable || !is_finite(values))
      refuse(fmt::format("cannot read {} \"{}\" as {}", field, found->second, shape));
    return values;
  }

  Double3 required_vector(const std::string& field) const {
    const auto vector = numbers<3>(field, "X,Y,Z");
    if (!vector) refuse(fmt::format("add :{}=X,Y,Z", field));
    return *vector;
  }

  Double3 color(const std::string& field) const {
    const Double3 color = numbers<3>(field, "R,G,B or one number", ',', true).value_or(Double3{1, 1, 1});
    if (std::ranges::min(color) < 0) refuse(field + " is negative");
    return color;
  }

  double angle(const std::string& field, double otherwise, double most) const {
    const double degrees = numbers<1>(field, "degrees").value_or(std::array{otherwise})[0];
    if (degrees < 0 || degrees > most) refuse(fmt::format("give an {} from 0 to {} degrees", field, most));
    return degrees;
  }

  Double3 direction() const {
    const auto target = numbers<3>("target", "X,Y,Z");
    if (target && fields_.contains("direction")) refuse("give a direction or a target, not both");
    if (kind_ == Light::Kind::directional || fields_.contains("direction")) return required_vector("direction");
    const Double3 offset = target.value_or(Double3{}) - required_vector("position");
    if (offset == Double3{}) refuse("it lies at its target; give another target, or a direction");
    return offset;
  }

  std::string text_, name_;
  Light::Kind kind_ = Light::Kind::point;
  std::map<std::string, std::string> fields_;
};

}  // namespace

Light parse_light(const std::string& spec) { return LightSpec(spec).light(); }

}  // namespace warpath
