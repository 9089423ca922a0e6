#include "host/import/collada/clips.h"

#include <algorithm>
#include <set>

#include "host/import/common/lines.h"
#include "host/scene/animation/check_animation.h"

namespace warpath::import::collada {
namespace {

// Finds the time of the last key, and reads each element once. The document's depth has been checked.
class LastKeys {
 public:
  explicit LastKeys(const ElementsById& ids) : ids_(ids) {}

  // Of a <source> of times, an animation, or a library of them.
  double of(Element element) {
    const auto [entry, added] = times_.try_emplace(element, 0);
    double& last = entry->second;
    if (!added) return last;
    for (const double time : numbers_in(element.child("float_array"))) {
      if (time <= max_time) last = std::max(last, time);
    }
    for (const Element channel : element.children("channel"))
      last = std::max(last, of(ids_.source_of(ids_.find("sampler", id_in(channel, "source")), "INPUT")));
    for (const Element child : element.children("animation")) last = std::max(last, of(child));
    return last;
  }

 private:
  const ElementsById& ids_;
  std::map<Element, double> times_;
};

// 0 unless it is a valid time.
double time_in(Element clip, const char* attribute) {
  const double time = parse_number(trimmed(clip.attribute(attribute).value())).value_or(0);
  return std::abs(time) <= max_time / 2 ? time : 0;
}

}  // namespace

std::vector<ClipSource> list_clips(Element root, const ElementsById& ids) {
  ClipSource all;
  for (const Element library : root.children("library_animations")) {
    if (library.child("animation")) all.animations.push_back(library);
  }
  if (all.animations.empty()) return {};
  std::vector<ClipSource> clips;
  for (const Element library : root.children("library_animation_clips")) {
    for (const Element source : library.children("animation_clip")) {
      const double start = time_in(source, "start");
      ClipSource clip{{source.attribute("name").as_string(source.attribute("id").value())}, start};
      if (!source.attribute("end").empty()) clip.clip.duration = time_in(source, "end") - start;
      for (const Element instance : source.children("instance_animation"))
        clip.animations.push_back(ids.find("animation", id_in(instance, "url")));
      clips.push_back(std::move(clip));
    }
  }
  if (clips.empty()) clips.push_back(std::move(all));
  LastKeys last_keys(ids);
  for (auto& [clip, start, animations] : clips) {
    if (clip.duration > 0) continue;
    double end = start;
    for (const Element animation : animations) end = std::max(end, last_keys.of(animation));
    clip.duration = std::min(end - start, max_time);
  }
  return clips;
}

std::vector<Element> channels_of(const ClipSource& clip) {
  std::vector<Element> animations = clip.animations;
  std::set<Element> seen;
  std::vector<Element> channels;
  for (std::size_t next = 0; next < animations.size(); ++next) {
    const Element animation = animations[next];
    if (!seen.insert(animation).second) continue;
    for (const Element channel : animation.children("channel")) channels.push_back(channel);
    for (const Element child : animation.children("animation")) animations.push_back(child);
  }
  return channels;
}

}  // namespace warpath::import::collada
