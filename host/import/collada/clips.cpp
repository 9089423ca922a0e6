#include "host/import/collada/clips.h"

#include <map>

#include "host/import/common/lines.h"
#include "host/scene/animation/check_animation.h"

namespace warpath::import::collada {
namespace {

using Element = pugi::xml_node;
using Durations = std::map<std::string, double>;  // by "#" and the element's id

std::string url_of(Element element) { return std::string("#") + element.attribute("id").value(); }

double last_time(Element source) {
  double last = 0;
  for (Lines line(source.child_value("float_array")); line.next();) {
    for (std::size_t word = 0; word < line.size(); ++word) {
      if (const double time = parse_number(line[word]).value_or(0); time <= max_time) last = std::max(last, time);
    }
  }
  return last;
}

// The document's depth has been checked.
double add_durations(Element parent, Durations& durations) {
  std::map<std::string, Element> sources;
  for (const Element source : parent.children("source")) sources[url_of(source)] = source;
  double last = 0;
  for (const Element sampler : parent.children("sampler")) {
    const Element input = sampler.find_child_by_attribute("input", "semantic", "INPUT");
    if (const auto source = sources.extract(input.attribute("source").value()))
      last = std::max(last, last_time(source.mapped()));
  }
  for (const Element child : parent.children("animation")) last = std::max(last, add_durations(child, durations));
  return durations[url_of(parent)] = last;
}

std::vector<Element> clips_of(Element root) {
  std::vector<Element> clips;
  for (const Element library : root.children("library_animation_clips")) {
    for (const Element clip : library.children("animation_clip")) clips.push_back(clip);
  }
  return clips;
}

}  // namespace

std::vector<AnimationClip> list_clips(Element root) {
  Durations durations;
  std::optional<double> longest;
  for (const Element library : root.children("library_animations")) {
    if (library.child("animation")) longest = std::max(longest.value_or(0), add_durations(library, durations));
  }
  if (!longest) return {};
  std::vector<AnimationClip> clips;
  for (const Element source : clips_of(root)) {
    AnimationClip& clip = clips.emplace_back(source.attribute("name").as_string(source.attribute("id").value()));
    for (const Element instance : source.children("instance_animation"))
      clip.duration = std::max(clip.duration, durations[instance.attribute("url").value()]);
  }
  return clips.empty() ? std::vector<AnimationClip>{{"", *longest}} : clips;
}

void keep_only_clip(Element root, std::optional<std::size_t> clip) {
  const std::vector<Element> clips = clips_of(root);
  for (std::size_t i = 0; i < clips.size(); ++i) {
    if (i != clip) clips[i].parent().remove_child(clips[i]);
  }
  while (!clip && (root.remove_child("library_animations") || root.remove_child("library_animation_clips"))) {
  }
}

}  // namespace warpath::import::collada
