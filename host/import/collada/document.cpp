#include "host/import/collada/document.h"

#include <cmath>
#include <numbers>
#include <sstream>

#include "host/import/common/cameras_and_lights.h"
#include "host/import/common/clips.h"
#include "host/import/common/lines.h"
#include "host/import/common/node_graph.h"
#include "host/import/common/xml.h"
#include "host/import/diagnose.h"

namespace warpath::import::collada {
namespace {

// Bytes outside ASCII are kept as they are, whatever encoding the file declares.
pugi::xml_document parse(std::string_view text) {
  refuse_utf16(text);
  pugi::xml_document document;
  const pugi::xml_parse_result result = document.load_buffer(
      text.data(), text.size(), pugi::parse_default | pugi::parse_trim_pcdata | pugi::parse_merge_pcdata,
      pugi::encoding_utf8);
  if (result.status == pugi::status_out_of_memory) throw std::bad_alloc();
  if (!result) {
    throw Error(fmt::format("line {}: the XML is truncated or damaged ({}); download or export it again",
                            std::ranges::count(text.substr(0, result.offset), '\n') + 1, result.description()));
  }
  if (!document.child("COLLADA")) throw Error("this is not COLLADA; check its extension");
  for_each_element(document, [](Element, std::size_t) {});  // checks the depth
  return document;
}

std::string attribute(Element element, const char* name) { return element.attribute(name).value(); }

// Overwrites as many of `numbers` as the text has. `name` is for the error message.
template <std::size_t Size>
std::array<double, Size> parse_numbers(std::string_view text, const char* name, std::array<double, Size> numbers) {
  std::size_t count = 0;
  for (Lines line(text); line.next();) {
    for (std::size_t word = 0; word < line.size() && count < Size; ++word) {
      const std::optional<double> number = parse_number(line[word]);
      if (!number) {
        throw Error(fmt::format("<{}> holds \"{:.40}\", not a number with a point; export it again", name, line[word]));
      }
      numbers[count++] = *number;
    }
  }
  return numbers;
}

double child_number(Element element, const char* child, double fallback = 0) {
  return parse_numbers<1>(element.child_value(child), child, {fallback})[0];
}

double attribute_number(Element element, const char* name) {
  return parse_numbers<1>(element.attribute(name).value(), element.name(), {0})[0];
}

void remove_children(Element parent, const char* name) {
  while (parent.remove_child(name)) {
  }
}

// A file may give any one or two of the width, the height and their ratio.
Camera read_camera(Element source) {
  const Element optics = source.child("optics").child("technique_common");
  const Element orthographic = optics.child("orthographic");
  const Element lens = orthographic ? orthographic : optics.child("perspective");
  const auto half_extent = [&](const char* angle, const char* magnification) {
    if (orthographic) return child_number(lens, magnification);
    return std::tan(child_number(lens, angle) * std::numbers::pi / 360);
  };
  const double half_width = half_extent("xfov", "xmag");
  double half_height = half_extent("yfov", "ymag");
  Camera camera;
  camera.aspect = half_width > 0 && half_height > 0 ? half_width / half_height : child_number(lens, "aspect_ratio");
  if (half_height == 0) half_height = half_height_of(half_width, camera.aspect);
  if (orthographic && half_height > 0) {
    camera.orthographic_height = 2 * half_height;
  } else {
    camera.fov = fov_of(half_height);
  }
  return camera;
}

std::optional<Light> read_light(Element source, const std::string& name, Warnings& warnings) {
  for (const auto& [tag, kind] : {std::pair{"point", Light::Kind::point}, std::pair{"spot", Light::Kind::spot},
                                  std::pair{"directional", Light::Kind::directional}}) {
    const Element values = source.child("technique_common").child(tag);
    if (!values) continue;
    double scale = 1;
    for (const Element technique : source.child("extra")) scale = child_number(technique, "intensity", scale);
    Light light{name, kind, narrow(parse_numbers<3>(values.child_value("color"), "color", {1, 1, 1}) * scale)};
    // COLLADA's spot falls off as a power of the cosine. The inner cone ends where that reaches 0.9.
    light.outer_cone = child_number(values, "falloff_angle", 180) * std::numbers::pi / 360;
    const double exponent = std::max(child_number(values, "falloff_exponent"), 1e-3);
    light.inner_cone = std::min<double>(light.outer_cone, std::acos(std::pow(0.9, 1 / exponent)));
    if (kind != Light::Kind::directional && child_number(values, "quadratic_attenuation") != 1) {
      warnings.add(falloff_warning(name));
    }
    return light;
  }
  warnings.add(light_type_warning(name));
  return std::nullopt;
}

class Editor {
 public:
  Editor(std::string_view text, Warnings& warnings)
      : document_(parse(text)), file_size_(text.size()), warnings_(warnings) {}

  PreparedDocument run(const LoadOptions& options) {
    const Element root = document_.child("COLLADA");
    extract_motion(root, options);
    index(root);
    check_nodes();
    check_counts();
    fit_accessors(ElementsById(root));
    for (const Element shader : elements_["constant"]) add_black(shader, "diffuse");
    for (const Element shader : elements_["phong"]) add_black(shader, "specular");
    for (const Element shader : elements_["blinn"]) add_black(shader, "specular");
    for (const Element skin : elements_["skin"]) add_bind_shape(skin);
    number_uv_sets_from_zero();
    for (const Element node : elements_["node"]) replace_cameras_and_lights(node);
    for (const char* library : {"library_cameras", "library_lights"}) remove_children(root, library);
    std::ostringstream stream;
    document_.save(stream, "", pugi::format_raw, pugi::encoding_utf8);
    result_.text = std::move(stream).str();
    return std::move(result_);
  }

 private:
  void extract_motion(Element root, const LoadOptions& options) {
    const ElementsById ids(root);
    const std::vector<ClipSource> sources = list_clips(root, ids);
    for (const ClipSource& source : sources) result_.clips.push_back(source.clip);
    result_.clip = choose_clip(result_.clips, options);
    if (result_.clip) result_.motion = read_motion(sources[*result_.clip], ids, warnings_);
    result_.morphs = extract_morphs(root, ids);
    for (const char* library : {"library_animations", "library_animation_clips"}) remove_children(root, library);
  }

  void index(Element parent) {
    for (const Element child : parent) {
      const std::string tag = child.name();
      if (child.type() != pugi::node_element || tag == "extra") continue;
      elements_[tag].push_back(child);
      const std::string kind = tag == "visual_scene" ? "node" : tag;
      if (is_one_of(kind, {"node", "camera", "light"})) {
        by_name_[{kind, attribute(child, "id")}] = child;
        by_name_.try_emplace({kind, attribute(child, "name")}, child);
      }
      index(child);
    }
  }

  Element find(const char* kind, Element instance) {
    const auto entry = by_name_.find({kind, id_in(instance, "url")});
    if (entry != by_name_.end()) return entry->second;
    warnings_.add(fmt::format("the {} \"{}\" is not in the file, and is left out", kind, id_in(instance, "url")));
    return {};
  }

  void check_nodes() {
    NodeGraph<Element> graph;
    for (const char* kind : {"visual_scene", "node"}) {
      for (const Element node : elements_[kind]) {
        for (const Element child : node.children("node")) graph.link(node, child);
        for (const Element instance : node.children("instance_node")) {
          if (const Element child = find("node", instance)) graph.link(node, child);
        }
      }
    }
    for (const Element scene : elements_["visual_scene"]) {
      graph.check_expansion(scene, [](Element node) { return attribute(node, "id"); });
    }
  }

  // Assimp allocates memory by these counts.
  void check_counts() {
    for (const char* tag : {"float_array", "Name_array", "IDREF_array", "accessor", "triangles", "polylist", "polygons",
                            "lines", "linestrips", "tristrips", "trifans", "vertex_weights"}) {
      for (const Element list : elements_[tag]) {
        const double count = attribute_number(list, "count");
        if (count >= 0 && count <= static_cast<double>(file_size_)) continue;
        throw Error(fmt::format("a <{}> has a count of {}, which the file cannot hold; export it again", tag, count));
      }
    }
  }

  // Assimp checks an index against its accessor's count, but not that count against the array.
  void fit_accessors(const ElementsById& ids) {
    for (const Element accessor : elements_["accessor"]) {
      const Element array = ids.find("float_array", id_in(accessor, "source"));
      if (!array) continue;
      const double offset = attribute_number(accessor, "offset");
      const double stride = attribute_number(accessor, "stride");
      const auto size = static_cast<double>(std::ranges::distance(accessor.children("param")));
      const double spare = attribute_number(array, "count") - offset - std::max(size, 1.0);
      const double held = offset >= 0 && stride >= 0 && spare >= 0 ? std::floor(spare / std::max(stride, 1.0)) + 1 : 0;
      if (held < attribute_number(accessor, "count")) accessor.attribute("count") = static_cast<std::uint64_t>(held);
    }
  }

  void replace_cameras_and_lights(Element node) {
    std::vector<std::string> markers;
    for (const Element instance : node) {
      const std::string_view tag = instance.name();
      if (tag != "instance_camera" && tag != "instance_light") continue;
      const Element source = find(tag == "instance_camera" ? "camera" : "light", instance);
      if (!source) continue;
      std::string name = attribute(node, "name");
      if (name.empty()) name = attribute(source, attribute(source, "name").empty() ? "id" : "name");
      const std::string& marker = markers.emplace_back(fmt::format("warpath marker {}", marker_count_++));
      if (tag == "instance_camera") {
        (result_.cameras[marker] = read_camera(source)).name = name;
      } else if (const std::optional<Light> light = read_light(source, name, warnings_)) {
        result_.lights[marker] = *light;
      }
    }
    for (const std::string& marker : markers) node.append_child("node").append_attribute("id") = marker.c_str();
    // Renamed rather than removed, because `elements_` may point into them. Assimp skips unknown elements.
    for (Element instance : node) {
      if (is_one_of(instance.name(), {"instance_camera", "instance_light"})) instance.set_name("extra");
    }
  }

  static void add_black(Element shader, const char* term) {
    if (!shader.child(term)) shader.append_child(term).append_child("color").text() = "0 0 0 1";
  }

  // Assimp takes an absent matrix for zeros.
  static void add_bind_shape(Element skin) {
    if (!skin.child("bind_shape_matrix"))
      skin.prepend_child("bind_shape_matrix").text() = "1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1";
  }

  // 3ds Max numbers UV sets from 1. Assimp renumbers the meshes' sets from 0, but not the materials' references.
  void number_uv_sets_from_zero() {
    for (const Element input : elements_["input"]) {
      if (attribute(input, "semantic") == "TEXCOORD" && attribute_number(input, "set") == 0) return;
    }
    for (Element binding : elements_["bind_vertex_input"]) {
      const double set = std::max(attribute_number(binding, "input_set") - 1, 0.0);
      binding.remove_attribute("input_set");
      binding.append_attribute("input_set") = fmt::format("{}", set).c_str();
    }
  }

  pugi::xml_document document_;
  std::size_t file_size_;
  Warnings& warnings_;
  PreparedDocument result_;
  std::map<std::string, std::vector<Element>> elements_;            // by tag
  std::map<std::pair<std::string, std::string>, Element> by_name_;  // by tag, and identifier or else name
  std::size_t marker_count_ = 0;
};

}  // namespace

PreparedDocument prepare_document(std::string_view text, const LoadOptions& options, Warnings& warnings) {
  return Editor(text, warnings).run(options);
}

}  // namespace warpath::import::collada
