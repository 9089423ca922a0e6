#include "host/import/mitsuba/document.h"

#include <charconv>
#include <set>

#include <pugixml.hpp>

#include "host/image/srgb.h"
#include "host/import/common/lines.h"
#include "host/import/description/transforms.h"
#include "host/import/diagnose.h"

namespace warpath::import::mitsuba {
namespace {

constexpr std::string_view separators = ", \t\r\n";
constexpr Limit expansion_limit{1 << 26, "bytes of values for $parameters", "make them shorter"};
constexpr Limit name_limit{256, "letters in a parameter's name", "make it shorter"};

bool is_upper(char letter) { return letter >= 'A' && letter <= 'Z'; }
bool is_lower(char letter) { return letter >= 'a' && letter <= 'z'; }

std::string lowercase(std::string text) {
  for (char& letter : text) letter = is_upper(letter) ? static_cast<char>(letter - 'A' + 'a') : letter;
  return text;
}

// intIOR becomes int_ior.
std::string snake_case(const std::string& name) {
  std::string joined;
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (i > 0 && is_lower(name[i - 1]) && is_upper(name[i])) joined += '_';
    joined += name[i];
  }
  return lowercase(joined);
}

// One parsed file.
struct XmlFile {
  XmlFile(const SourceFile& source, std::string_view text) : file(source) {
    for (std::size_t i = 0; i < text.size(); ++i) {
      if (text[i] == '\n' || (text[i] == '\r' && !text.substr(i).starts_with("\r\n"))) line_ends.push_back(i);
    }
    // Any other encoding would be converted, which moves the offsets. FileFinder tries names as Latin-1.
    const pugi::xml_parse_result result =
        xml.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
    if (result.status == pugi::status_out_of_memory) throw std::bad_alloc();
    if (!result)
      at(result.offset).fail(fmt::format("the XML is truncated or damaged ({}); correct it", result.description()));
  }

  Location at(std::ptrdiff_t offset) const {
    return {&file, 1 + static_cast<std::uint64_t>(std::ranges::lower_bound(line_ends, offset) - line_ends.begin())};
  }

  const SourceFile& file;
  std::vector<std::ptrdiff_t> line_ends;
  pugi::xml_document xml;
  bool is_legacy = false;
};

// An element of the XML.
struct Node {
  const XmlFile& file;
  pugi::xml_node xml;

  Location where() const { return file.at(xml.offset_debug()); }
  std::string tag() const { return lowercase(xml.name()); }
  bool has(const char* attribute) const { return !xml.attribute(attribute).empty(); }
};

class Parser {
 public:
  Parser(Sources& sources, std::deque<Element>& elements)
      : sources_(sources), elements_(elements), values_(sources.context().options.defines) {}

  void parse() {
    sources_.parse_main([this](const SourceFile& file, std::string_view text) {
      Element& scene = elements_.emplace_back(Entity{sources_.start(), "scene", "scene"});
      read_file(file, text, scene);
    });
    for (const auto& [name, value] : sources_.context().options.defines) {
      if (used_.contains(name)) continue;
      throw Error(
          fmt::format("`LoadOptions::defines` sets {}, which the scene does not use; check its spelling", quote(name)));
    }
    for (Element& element : elements_) {
      for (Parameter& parameter : element.parameters) {
        if (parameter.type == "ref") parameter.element = index_of(parameter.where, parameter.word());
      }
    }
  }

 private:
  void read_file(const SourceFile& source, std::string_view text, Element& parent) {
    XmlFile file(source, text);
    const Node root{file, file.xml.document_element()};
    const std::string_view version = root.xml.attribute("version").value();
    file.is_legacy = version.starts_with("0.") || version.starts_with("1.");
    if (root.tag() == "scene") {
      read_children(root, parent);
    } else {
      read(root, parent);
    }
  }

  std::size_t index_of(const Location& where, const std::string& id) const {
    const auto found = ids_.find(id);
    if (found == ids_.end()) where.fail(fmt::format("nothing has the id {}; define it", quote(id)));
    return found->second;
  }

  void define_id(const Location& where, const std::string& id, std::size_t index) {
    if (!ids_.try_emplace(id, index).second) where.fail(fmt::format("the id {} is used twice; rename one", quote(id)));
  }

  // Each $ is followed by the longest name that has a value.
  std::string attribute(const Node& node, const char* name) {
    if (!node.has(name)) node.where().fail(fmt::format("<{}> needs the attribute \"{}\"; add it", node.tag(), name));
    std::string_view rest = node.xml.attribute(name).value();
    std::string text;
    for (std::size_t sign = rest.find('$'); sign != std::string_view::npos; sign = rest.find('$')) {
      const bool is_escaped = sign > 0 && rest[sign - 1] == '\\';
      text += rest.substr(0, is_escaped ? sign - 1 : sign);
      rest.remove_prefix(sign + 1);
      if (is_escaped) {
        text += '$';
        continue;
      }
      std::string key(rest.substr(0, name_limit.maximum));
      key.resize(std::min(key.size(), key.find_first_of("$, ")));
      const std::string whole = key;
      while (!key.empty() && !values_.contains(key)) key.pop_back();
      if (key.empty()) {
        node.where().fail(
            fmt::format("the parameter {} has no value; give it one with `LoadOptions::defines`", quote(whole)));
      }
      node.where().check(expansion_limit, expanded_ += values_[key].size());
      used_.insert(key);
      text += values_[key];
      rest.remove_prefix(key.size());
    }
    return text += rest;
  }

  std::string name_of(const Node& node) {
    const std::string name = node.has("name") ? attribute(node, "name") : "";
    return node.file.is_legacy ? snake_case(name) : name;
  }

  std::vector<double> numbers(const Node& node, const char* name) {
    return finite_numbers(node.where(), attribute(node, name), separators);
  }

  double number(const Node& node, const char* name) {
    return finite_number(node.where(), trimmed(attribute(node, name)));
  }

  // One number stands for three.
  Double3 triple(const Node& node, const char* name) {
    const std::vector<double> values = numbers(node, name);
    if (values.size() == 1) return {values[0], values[0], values[0]};
    if (values.size() != 3) {
      node.where().fail(
          fmt::format("\"{}\" has {} numbers; give one or three, without decimal commas", name, values.size()));
    }
    return {values[0], values[1], values[2]};
  }

  Double3 coordinates(const Node& node, double fallback) {
    if (node.has("value")) return triple(node, "value");
    const auto part = [&](const char* axis) { return node.has(axis) ? number(node, axis) : fallback; };
    return {part("x"), part("y"), part("z")};
  }

  Transform matrix(const Node& node) {
    const std::vector<double> m = numbers(node, "value");
    if (m.size() != 9 && m.size() != 16)
      node.where().fail("a matrix needs 9 or 16 numbers; write them without decimal commas");
    const std::size_t side = m.size() == 9 ? 3 : 4;
    if (side == 4 && (m[12] != 0 || m[13] != 0 || m[14] != 0 || m[15] == 0)) {
      node.where().fail("the matrix is not affine; give it by rows, with 0 0 0 1 in the last");
    }
    Transform map;
    for (std::size_t i = 0; i < 3 * side; ++i) map.rows[i / side][i % side] = m[i] / (side == 4 ? m[15] : 1);
    return map;
  }

  Transform look_at(const Node& node) {
    const Double3 eye = triple(node, "origin");
    const Double3 target = triple(node, "target");
    const Double3 up = node.has("up") ? triple(node, "up") : Double3{};
    const auto view = looking_at(eye, target, up == Double3{} ? column(frame_around(unit(target - eye)), 0) : up);
    if (!view) node.where().fail("<lookat> has no direction, or one along its up vector; correct it");
    return *view;
  }

  Transform step(const Node& node) {
    const std::string tag = node.tag();
    if (tag == "translate") return translation_by(coordinates(node, 0));
    if (tag == "scale") return scaling_by(coordinates(node, 1));
    if (tag == "rotate") {
      const Double3 axis = coordinates(node, 0);
      return rotation_by(number(node, "angle"), node.file.is_legacy ? unit(axis) : axis);
    }
    if (tag == "lookat") return look_at(node);
    if (tag != "matrix") node.where().fail(fmt::format("<{:.40}> is not a step of a transform; remove it", tag));
    return matrix(node);
  }

  std::vector<double> transform(const Node& node) {
    Transform map;
    for (const pugi::xml_node child : node.xml) {
      if (child.type() == pugi::node_element) map = step({node.file, child}) * map;
    }
    std::vector<double> entries;
    for (const auto& row : map.rows) entries.insert(entries.end(), row.begin(), row.end());
    return entries;
  }

  // Also as #RRGGBB.
  std::vector<double> color(const Node& node) {
    const std::string text(trimmed(attribute(node, "value")));
    std::uint32_t bits = 0;
    const char* end = text.data() + text.size();
    const bool is_hex = text.size() == 7 && text[0] == '#' && std::from_chars(&text[1], end, bits, 16).ptr == end;
    const auto byte = [&](int shift) { return (bits >> shift & 255) / 255.0; };
    Double3 channels = is_hex ? Double3{byte(16), byte(8), byte(0)} : triple(node, "value");
    if (node.tag() == "srgb") std::ranges::transform(channels, channels.begin(), linear_of_srgb<double>);
    return {channels.begin(), channels.end()};
  }

  void read_spectrum(const Node& node, Parameter& parameter) {
    if (node.has("filename")) return parameter.words.push_back(attribute(node, "filename"));
    const std::string text = attribute(node, "value");
    parameter.numbers = finite_numbers(parameter.where, text, ":, \t\r\n");
    if (text.find(':') != std::string::npos || parameter.numbers.size() == 1) return;
    if (parameter.numbers.size() != 3) parameter.fail("must be one number, or pairs of wavelength:value");
    parameter.type = "rgb";
  }

  // False if the element is not a value.
  bool read_value(const Node& node, Parameter& parameter) {
    const std::string tag = parameter.type;
    if (tag == "float" || tag == "integer") {
      parameter.numbers = {number(node, "value")};
    } else if (tag == "string") {
      parameter.words = {attribute(node, "value")};
    } else if (tag == "boolean") {
      parameter.words = {lowercase(attribute(node, "value"))};
    } else if (tag == "point" || tag == "vector") {
      const auto [x, y, z] = coordinates(node, 0);
      parameter.numbers = {x, y, z};
    } else if (tag == "rgb" || tag == "srgb") {
      parameter.type = "rgb";
      parameter.numbers = color(node);
    } else if (tag == "spectrum" && !node.has("type")) {
      read_spectrum(node, parameter);
    } else if (tag == "blackbody") {
      const std::vector<double> kelvin = finite_numbers(parameter.where, attribute(node, "temperature"), "kK ");
      if (kelvin.size() != 1) parameter.fail("needs one temperature");
      parameter.numbers = {kelvin[0], node.has("scale") ? number(node, "scale") : 1};
    } else if (tag == "transform") {
      parameter.numbers = transform(node);
    } else if (tag == "animation") {
      sources_.warn(parameter.where, "motion is left out; everything stays at its first key");
      parameter.type = "transform";
      parameter.numbers = transform({node.file, node.xml.child("transform")});
    } else if (tag == "ref") {
      parameter.words = {attribute(node, "id")};
    } else {
      return false;
    }
    return true;
  }

  std::size_t read_plugin(const Node& node) {
    const std::string tag = node.tag();
    if (!is_one_of(tag, {"bsdf", "emitter", "film", "integrator", "medium", "phase", "rfilter", "sampler", "sensor",
                         "shape", "spectrum", "subsurface", "texture", "volume"})) {
      node.where().fail(fmt::format("<{:.40}> is not an element of Mitsuba; correct it", tag));
    }
    const std::size_t index = elements_.size();
    node.where().check(statement_limit, index);
    const std::string id = node.has("id") ? attribute(node, "id") : "";
    if (!id.empty()) define_id(node.where(), id, index);
    const Entity entity{node.where(), tag == "spectrum" ? "texture" : tag, lowercase(attribute(node, "type")), id};
    read_children(node, elements_.emplace_back(entity, node.file.is_legacy));
    return index;
  }

  void read(const Node& node, Element& parent) {
    const std::string tag = node.tag();
    if (tag == "default") {
      const std::string name = attribute(node, "name");
      node.where().check(name_limit, name.size());
      if (values_.contains(name)) {
        used_.insert(name);
      } else {
        values_.emplace(name, attribute(node, "value"));
      }
    } else if (tag == "include") {
      sources_.include(node.where(), attribute(node, "filename"),
                       [&](const SourceFile& file, std::string_view text) { read_file(file, text, parent); });
    } else if (tag == "path") {
      sources_.add_folder(node.where(), attribute(node, "value"));
    } else if (tag == "alias") {
      define_id(node.where(), attribute(node, "as"), index_of(node.where(), attribute(node, "id")));
    } else if (tag == "shape" && attribute(node, "type") == "merge") {
      read_children(node, parent);  // it only joins their meshes, to save time
    } else if (tag != "null") {
      Parameter parameter{node.where(), tag, name_of(node)};
      if (!read_value(node, parameter)) parameter.element = read_plugin(node);
      parent.parameters.push_back(std::move(parameter));
      const bool is_list = parent.kind == "scene" || parent.type == "shapegroup";
      if (!is_list) node.where().check(parameter_limit, parent.parameters.size());
    }
  }

  void read_children(const Node& node, Element& parent) {
    node.where().check(reference_depth_limit, ++depth_);
    for (const pugi::xml_node child : node.xml) {
      if (child.type() == pugi::node_element) read({node.file, child}, parent);
    }
    --depth_;
  }

  Sources& sources_;
  std::deque<Element>& elements_;
  std::map<std::string, std::string> values_;  // of $parameters
  std::set<std::string> used_;
  std::map<std::string, std::size_t> ids_;
  std::uint64_t depth_ = 0;
  std::uint64_t expanded_ = 0;
};

}  // namespace

Document::Document(Sources& sources) { Parser(sources, elements_).parse(); }

const Element* Document::element_of(const Parameter& parameter) const {
  return parameter.element ? &elements_[*parameter.element] : nullptr;
}

std::vector<const Element*> Document::children(const Entity& parent, std::string_view kind) const {
  std::vector<const Element*> found;
  for (const Parameter& parameter : parent.parameters) {
    if (!parameter.element || element_of(parameter)->kind != kind) continue;
    parameter.is_read = true;
    found.push_back(element_of(parameter));
  }
  return found;
}

const Element* Document::child(const Entity& parent, std::string_view kind) const {
  for (const Parameter& parameter : parent.parameters) {
    if (!parameter.element || element_of(parameter)->kind != kind) continue;
    parameter.is_read = true;
    return element_of(parameter);
  }
  return nullptr;
}

std::string keyword_of(const Entity& entity, std::string_view key, std::string_view fallback) {
  return lowercase(entity.text(key, fallback));
}

Transform transform_of(const Entity& entity, std::string_view key) {
  const Parameter* found = entity.find(key);
  if (found == nullptr) return {};
  if (found->type != "transform") found->fail("must be a transform");
  Transform map;
  for (std::size_t i = 0; i < found->numbers.size(); ++i) map.rows[i / 4][i % 4] = found->numbers[i];
  return map;
}

}  // namespace warpath::import::mitsuba
