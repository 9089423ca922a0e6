#include "host/import/obj/mtl_file.h"

#include <algorithm>
#include <set>

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/format.h>

#include "host/import/common/lines.h"
#include "host/import/common/material.h"
#include "host/import/diagnose.h"
#include "host/system/files.h"

namespace warpath::import::obj {
namespace {

namespace fs = std::filesystem;

std::string unquoted(std::string_view name) {
  const bool quoted = name.size() >= 2 && name.starts_with('"') && name.ends_with('"');
  return std::string(quoted ? name.substr(1, name.size() - 2) : name);
}

// Options may stand before or after the file's name, and that may hold spaces.
MtlMap read_map(const Lines& line) {
  MtlMap map;
  Float2 scale{1, 1};
  Float2 offset{0, 0};
  const char* name_begin = nullptr;
  const char* name_end = nullptr;
  for (std::size_t word = 1; word < line.size(); ++word) {
    const std::string_view option = line[word];
    if (option == "-s" || option == "-o" || option == "-t" || option == "-mm") {
      Float3 numbers{option == "-s" ? 1.0F : 0.0F, option == "-s" || option == "-mm" ? 1.0F : 0.0F, 0};
      const Float3 neutral = numbers;
      numbers[0] = line.number(++word);
      for (std::size_t i = 1; i < 3 && parse_number(line[word + 1]); ++i) numbers[i] = line.number(++word);
      if (option == "-s" || option == "-o") {
        (option == "-s" ? scale : offset) = Float2{numbers[0], numbers[1]};
      } else if (numbers != neutral) {
        map.ignored_options.emplace_back(option);
      }
    } else if (option == "-bm") {
      map.bump_scale = line.number(++word);
    } else if (option == "-clamp") {
      if (line[++word] == "on") map.texture.wrap_u = map.texture.wrap_v = Wrap::clamp;
    } else if (is_one_of(option,
                         {"-blendu", "-blendv", "-boost", "-cc", "-colorspace", "-imfchan", "-texres", "-type"})) {
      if (line[++word] != "l" && option == "-imfchan") map.ignored_options.emplace_back(option);
    } else {
      if (name_begin == nullptr) name_begin = option.begin();
      name_end = option.end();
    }
  }
  // "Map #2.png" is a name, but in "wood.png # oak" a comment follows one.
  const std::string_view tail = line.after(line.size() - 1);
  if (!tail.empty() && std::find(name_begin, name_end, '.') == name_end) {
    name_begin = name_begin != nullptr ? name_begin : tail.begin();
    name_end = tail.end();
  }
  map.file = unquoted({name_begin, name_end});
  map.texture.uv_transform = flipped_uv_transform(scale, offset);
  return map;
}

void read_statement(const Lines& line, const std::string& keyword, MtlMaterial& material) {
  if (keyword.starts_with("map_") || is_one_of(keyword, {"bump", "norm", "disp", "decal", "refl"})) {
    if (MtlMap map = read_map(line); !map.file.empty()) material.maps[keyword] = std::move(map);
    return;
  }
  const bool known = is_one_of(keyword, {"ka", "kd", "ks", "ke", "kt", "tf", "ns", "ni", "d", "tr", "illum", "pr", "pm",
                                         "ps", "pc", "pcr", "aniso", "anisor"});
  if (!known || is_one_of(line[1], {"spectral", "xyz", "-halo"})) {
    material.ignored_statements.push_back(known ? fmt::format("{} {}", line[0], line[1]) : std::string(line[0]));
  } else if (line.size() > 1) {
    const auto at = [&](std::size_t word) { return static_cast<float>(line.number(word)); };
    material.values[keyword] = line.size() > 2 ? Float3{at(1), at(2), at(3)} : Float3{at(1), at(1), at(1)};
  }
}

void read_library(const fs::path& file, std::map<std::string, MtlMaterial>& materials, Warnings& warnings) {
  const std::string text = read_file(file);
  const bool from_blender = text.substr(0, 16).find("# Blender") != std::string::npos;
  try {
    if (!text.empty()) refuse_non_model(text, "");
    refuse_zero_tail(text);
    note_no_break_spaces(text, warnings);
    MtlMaterial* material = nullptr;
    for (Lines line(text); line.next();) {
      const std::string keyword = boost::to_lower_copy(std::string(line[0]), std::locale::classic());
      if (keyword == "newmtl") {
        material =
            &(materials[std::string(line.after(0))] = {.folder = file.parent_path(), .from_blender = from_blender});
      } else if (material != nullptr) {
        read_statement(line, keyword, *material);
      }
    }
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", file.string(), error.what()));
  }
}

// The format separates names by spaces, but exporters write one name with spaces in it.
std::vector<fs::path> find_libraries(const fs::path& folder, const std::string& names, LoadContext& context) {
  if (const std::optional<fs::path> file = context.files.find({folder}, unquoted(names))) return {*file};
  std::vector<fs::path> files;
  std::vector<std::string> missing;
  Lines line(names);
  line.next();
  for (std::size_t word = 0; word < line.size(); ++word) {
    const std::string name = unquoted(line[word]);
    if (const std::optional<fs::path> file = context.files.find({folder}, name)) {
      files.push_back(*file);
    } else {
      missing.push_back(name);
    }
  }
  for (const std::string& name : files.empty() ? std::vector{names} : missing) {
    context.warnings.add(
        fmt::format("the material library \"{}\" {}; put it beside the model", name, context.files.why_absent(name)));
  }
  return files;
}

}  // namespace

std::map<std::string, MtlMaterial> read_mtl_files(const fs::path& model, const std::vector<std::string>& libraries,
                                                  LoadContext& context) {
  std::map<std::string, MtlMaterial> materials;
  std::set<fs::path> done;
  for (const std::string& names : libraries) {
    for (const fs::path& file : find_libraries(model.parent_path(), names, context)) {
      if (done.insert(file).second) read_library(file, materials, context.warnings);
    }
  }
  if (!done.empty() || libraries.empty()) return materials;
  // Renaming both files leaves the old name inside the model.
  if (const std::optional<fs::path> file = context.files.find({model.parent_path()}, model.stem().string() + ".mtl")) {
    context.warnings.add(
        fmt::format("the material library \"{}\" is read in place of a missing one", file->filename().string()));
    read_library(*file, materials, context.warnings);
  }
  return materials;
}

}  // namespace warpath::import::obj
