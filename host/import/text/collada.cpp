#include "host/import/text/collada.h"

#include <cmath>
#include <numbers>
#include <sstream>

#include <boost/property_tree/xml_parser.hpp>

#include "host/import/classic/fixtures.h"
#include "host/import/diagnose.h"
#include "host/import/expansion.h"
#include "host/import/text/lines.h"
#include "host/import/text/xml_tags.h"
#include "host/scene/transform.h"

namespace warpath::import {
namespace {

using Element = boost::property_tree::ptree;

Element parse(const std::string& text) {
  namespace xml = boost::property_tree::xml_parser;
  refuse_utf16(text);
  scan_xml(text);
  Element document;
  try {
    std::istringstream stream(text);
    xml::read_xml(stream, document, xml::no_comments | xml::trim_whitespace);
  } catch (const xml::xml_parser_error& error) {
    throw Error(fmt::format("line {}: the XML is truncated or damaged ({}); download or export it again", error.line(),
                            error.message()));
  }
  if (document.count("COLLADA") == 0) throw Error("this is not COLLADA; check its extension");
  return document;
}

std::string attribute(const Element& element, const std::string& name) {
  return element.get("<xmlattr>." + name, std::string());
}

// The identifier that an instance_camera, instance_light or instance_node refers to.
std::string target_of(const Element& instance) {
  const std::string url = attribute(instance, "url");
  return url.starts_with('#') ? url.substr(1) : url;
}

// Fills `numbers` as far as the text at `path` goes.
template <std::size_t Size>
std::array<double, Size> numbers_at(const Element& element, const char* path, std::array<double, Size> numbers) {
  const std::string text = element.get(path, std::string());
  Lines line(text);
  line.next();
  for (std::size_t i = 0; i < std::min(Size, line.size()); ++i) {
    const std::optional<double> number = parse_number(line[i]);
    if (!number)
      throw Error(fmt::format("<{}> holds \"{:.40}\", not a number with a point; export it again", path, line[i]));
    numbers[i] = *number;
  }
  return numbers;
}

double number_at(const Element& element, const char* path, double fallback = 0) {
  return numbers_at<1>(element, path, {fallback})[0];
}

// Of the width, the height and their ratio, a file may give any one or two.
Camera read_camera(const Element& source) {
  const auto orthographic = source.get_child_optional("optics.technique_common.orthographic");
  const Element nothing;
  const Element& lens = orthographic ? *orthographic : source.get_child("optics.technique_common.perspective", nothing);
  const auto half_extent = [&](const char* angle, const char* magnification) {
    return orthographic ? number_at(lens, magnification) : std::tan(number_at(lens, angle) * std::numbers::pi / 360);
  };
  const double half_width = half_extent("xfov", "xmag");
  double half_height = half_extent("yfov", "ymag");
  Camera camera{.aspect =
                    half_width > 0 && half_height > 0 ? half_width / half_height : number_at(lens, "aspect_ratio")};
  if (half_height == 0) half_height = half_height_of(half_width, camera.aspect);
  if (orthographic && half_height > 0) {
    camera.orthographic_height = 2 * half_height;
  } else {
    camera.fov = fov_of(half_height);
  }
  return camera;
}

std::optional<Light> read_light(const Element& source, const std::string& name, Warnings& warnings) {
  for (const auto& [word, kind] : {std::pair{"point", Light::Kind::point}, std::pair{"spot", Light::Kind::spot},
                                   std::pair{"directional", Light::Kind::directional}}) {
    const auto values = source.get_child_optional(std::string("technique_common.") + word);
    if (!values) continue;
    double scale = 1;
    for (const auto& [key, technique] : source.get_child("extra", *values))
      scale = number_at(technique, "intensity", scale);
    Light light{name, kind, narrow(numbers_at<3>(*values, "color", {1, 1, 1}) * scale)};
    // Inside the cone the light falls as a power of the cosine. It counts as full down to nine tenths.
    light.outer_cone = number_at(*values, "falloff_angle", 180) * std::numbers::pi / 360;
    const double exponent = std::max(number_at(*values, "falloff_exponent"), 1e-3);
    light.inner_cone = std::min<double>(light.outer_cone, std::acos(std::pow(0.9, 1 / exponent)));
    if (kind != Light::Kind::directional && number_at(*values, "quadratic_attenuation") != 1) {
      warnings.add(other_falloff(name));
    }
    return light;
  }
  warnings.add(unknown_light(name));
  return std::nullopt;
}

class Rewriter {
 public:
  Rewriter(const std::string& text, Warnings& warnings)
      : document_(parse(text)), file_size_(text.size()), warnings_(warnings) {}

  PlainCollada run() {
    Element& root = document_.get_child("COLLADA");
    if (root.get_child_optional("library_animations.animation")) warnings_.add("animations ignored");
    for (const char* library : {"library_animations", "library_animation_clips"}) root.erase(library);
    index(root);
    check_nodes();
    check_counts();
    for (Element* node : elements_["node"]) replace_cameras_and_lights(*node);
    for (const char* model : {"constant", "phong", "blinn"}) {
      for (Element* shader : elements_[model])
        add_black(*shader, model == std::string("constant") ? "diffuse" : "specular");
    }
    count_uv_sets_from_zero();
    for (const char* library : {"library_cameras", "library_lights"}) root.erase(library);
    std::ostringstream stream;
    boost::property_tree::write_xml(stream, document_);
    plain_.text = std::move(stream).str();
    return std::move(plain_);
  }

 private:
  void index(Element& parent) {
    for (auto& [tag, child] : parent) {
      if (tag == "<xmlattr>" || tag == "extra") continue;
      elements_[tag].push_back(&child);
      const std::string kind = tag == "visual_scene" ? "node" : tag;
      if (is_one_of(kind, {"node", "camera", "light"})) {
        by_name_[{kind, attribute(child, "id")}] = &child;
        by_name_.try_emplace({kind, attribute(child, "name")}, &child);
      }
      index(child);
    }
  }

  const Element* find(const char* kind, const Element& instance) {
    const auto entry = by_name_.find({kind, target_of(instance)});
    if (entry != by_name_.end()) return entry->second;
    warnings_.add(fmt::format("the {} \"{}\" is not in the file, and is left out", kind, target_of(instance)));
    return nullptr;
  }

  void check_nodes() {
    NodeGraph<const Element*> graph;
    for (const char* kind : {"visual_scene", "node"}) {
      for (const Element* node : elements_[kind]) {
        for (const auto& [tag, child] : *node) {
          const Element* inner = tag == "node" ? &child : tag == "instance_node" ? find("node", child) : nullptr;
          if (inner != nullptr) graph.link(node, inner);
        }
      }
    }
    for (const Element* scene : elements_["visual_scene"]) {
      graph.check_expansion(scene, [](const Element* node) { return attribute(*node, "id"); });
    }
  }

  // Assimp sets memory aside by these counts.
  void check_counts() {
    for (const char* tag : {"float_array", "Name_array", "IDREF_array", "accessor", "triangles", "polylist", "polygons",
                            "lines", "linestrips", "tristrips", "trifans", "vertex_weights"}) {
      for (const Element* list : elements_[tag]) {
        const double count = number_at(*list, "<xmlattr>.count");
        if (count >= 0 && count <= static_cast<double>(file_size_)) continue;
        throw Error(fmt::format("a <{}> has a count of {}, which the file cannot hold; export it again", tag, count));
      }
    }
  }

  void replace_cameras_and_lights(Element& node) {
    std::vector<std::string> markers;
    for (const auto& [tag, instance] : node) {
      if (tag != "instance_camera" && tag != "instance_light") continue;
      const Element* source = find(tag == "instance_camera" ? "camera" : "light", instance);
      if (source == nullptr) continue;
      std::string name = attribute(node, "name");
      if (name.empty()) name = attribute(*source, attribute(*source, "name").empty() ? "id" : "name");
      const std::string& marker = markers.emplace_back(fmt::format("warpath marker {}", marker_count_++));
      if (tag == "instance_camera") {
        (plain_.cameras[marker] = read_camera(*source)).name = name;
      } else if (const std::optional<Light> light = read_light(*source, name, warnings_)) {
        plain_.lights[marker] = *light;
      }
    }
    node.erase("instance_camera");
    node.erase("instance_light");
    for (const std::string& marker : markers) node.add("node", "").put("<xmlattr>.id", marker);
  }

  static void add_black(Element& shader, const std::string& term) {
    if (shader.count(term) == 0) shader.put(term + ".color", "0 0 0 1");
  }

  // 3ds Max numbers UV sets from 1. Assimp packs them from 0, and leaves the materials' numbers as they are.
  void count_uv_sets_from_zero() {
    for (const Element* input : elements_["input"]) {
      if (attribute(*input, "semantic") == "TEXCOORD" && number_at(*input, "<xmlattr>.set") == 0) return;
    }
    for (Element* binding : elements_["bind_vertex_input"]) {
      binding->put("<xmlattr>.input_set", std::max(number_at(*binding, "<xmlattr>.input_set") - 1, 0.0));
    }
  }

  Element document_;
  std::size_t file_size_;
  Warnings& warnings_;
  PlainCollada plain_;
  std::map<std::string, std::vector<Element*>> elements_;            // by tag
  std::map<std::pair<std::string, std::string>, Element*> by_name_;  // by tag, and identifier or else name
  std::size_t marker_count_ = 0;
};

}  // namespace

PlainCollada make_plain_collada(const std::string& text, Warnings& warnings) { return Rewriter(text, warnings).run(); }

}  // namespace warpath::import
