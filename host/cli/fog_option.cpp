#include "host/cli/fog_option.h"

#include <set>

#include "host/cli/options.h"

namespace warpath::cli {
namespace {

float read_one(const std::string& text, const char* shape) {
  return read_parts<std::array<float, 1>>(text, "--fog", shape, ',')[0];
}

Fog read_fog(const std::string& text) {
  const std::vector<std::string> parts = split(lowercase(text), ':');
  Fog fog{.extinction = read_one(parts.front(), "an extinction")};
  std::set<std::string> seen;
  for (std::size_t i = 1; i < parts.size(); ++i) {
    const std::vector<std::string> sides = split(parts[i], '=');
    const std::string name = trimmed(sides.front());
    if (sides.size() != 2 || (name != "albedo" && name != "anisotropy"))
      throw CLI::ValidationError("--fog", fmt::format("cannot read \"{}\" as albedo=R,G,B or anisotropy=G", parts[i]));
    if (!seen.insert(name).second) throw CLI::ValidationError("--fog", name + " is given twice; keep one");
    if (name == "anisotropy") {
      fog.anisotropy = read_one(sides[1], "a number");
    } else if (sides[1].find(',') == std::string::npos) {
      fog.albedo.fill(read_one(sides[1], "R,G,B or one number"));
    } else {
      fog.albedo = read_parts<Float3>(sides[1], "--fog", "R,G,B or one number", ',');
    }
  }
  return fog;
}

}  // namespace

void add_fog_option(CLI::App& command, Staging& staging) {
  command
      .add_option_function<std::string>(
          "--fog", [&staging](const std::string& text) { staging.fog = read_fog(text); },
          "Fill the scene's bounds with fog of this extinction per scene unit. For example 0.2, or "
          "0.2:albedo=0.9:anisotropy=0.6")
      ->type_name("SPEC");
}

}  // namespace warpath::cli
