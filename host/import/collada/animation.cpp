#include "host/import/collada/animation.h"

#include <algorithm>
#include <charconv>
#include <set>
#include <span>

#include "host/import/collada/curves.h"
#include "host/import/common/clips.h"
#include "host/import/diagnose.h"
#include "host/import/limits.h"
#include "host/scene/transform.h"

namespace warpath::import::collada {
namespace {

bool is_transform(Element element) {
  return is_one_of(element.name(), {"translate", "rotate", "scale", "matrix", "lookat"});
}

// With zeros for those that it lacks.
std::vector<double> transform_numbers(Element transform) {
  std::vector<double> numbers = numbers_in(transform);
  numbers.resize(16);
  return numbers;
}

AnimationNode node_of(std::string_view transform, const std::vector<double>& numbers) {
  const auto three = [&](std::size_t first, std::size_t stride = 1) {
    return Double3{numbers[first], numbers[first + stride], numbers[first + 2 * stride]};
  };
  if (transform == "translate") return {.translation = three(0)};
  if (transform == "scale") return {.scale = three(0)};
  if (transform == "matrix") return {.matrix = from_columns(three(0, 4), three(1, 4), three(2, 4), three(3, 4))};
  if (transform == "rotate") {
    const double half = numbers[3] * degree / 2;
    const Double3 axis = unit(three(0)) * std::sin(half);
    return {.rotation = {axis[0], axis[1], axis[2], std::cos(half)}};
  }
  const Double3 back = unit(three(0) - three(3));
  const Double3 up = unit_across(three(6), back);
  return {.matrix = from_columns(cross(up, back), up, back, three(0))};
}

// The first number that a channel changes, from the end of its target: nothing, ".X", "(2)" or "(column)(row)".
std::optional<std::size_t> first_number(std::string_view member) {
  constexpr auto named = std::to_array<std::string_view>({".X", ".Y", ".Z", ".ANGLE"});
  if (const auto* name = std::ranges::find(named, member); name != named.end()) return name - named.begin();
  std::size_t first = 0;
  for (const std::size_t stride : {1, 4}) {
    if (!member.starts_with('(')) break;
    std::uint16_t index = 0;
    const auto [end, error] = std::from_chars(member.begin() + 1, member.end(), index);
    if (error != std::errc() || end == member.end() || *end != ')') return std::nullopt;
    first += stride * index;
    member = {end + 1, member.end()};
  }
  return member.empty() ? std::optional(first) : std::nullopt;
}

// Keeps the part of a linear track that lies in the clip, and makes the clip's start its time 0.
AnimationTrack cut(const AnimationTrack& track, const ClipSource& source) {
  AnimationTrack part{track.property};
  const std::size_t size = key_size(track);
  add_key(part, 0, value_at(track, source.start));
  for (std::size_t key = 0; key < track.times.size(); ++key) {
    const double time = track.times[key] - source.start;
    if (time > 0 && time < source.clip.duration) add_key(part, time, std::span(track.values).subspan(key * size, size));
  }
  add_key(part, source.clip.duration, value_at(track, source.start + source.clip.duration));
  const auto second = part.values.begin() + static_cast<std::ptrdiff_t>(size);
  if (!std::equal(second, part.values.end(), part.values.begin())) return part;
  return constant_track(part.property, {part.values.begin(), second});
}

class MotionReader {
 public:
  MotionReader(const ClipSource& clip, const ElementsById& ids, Warnings& warnings)
      : clip_(clip), name_(clip.clip.name.empty() ? "0" : clip.clip.name), ids_(ids), warnings_(warnings) {}

  Motion read() {
    for (const Element channel : channels_of(clip_)) add_channel(channel);
    Motion motion;
    for (const auto& [element, curves] : curves_) {
      if (is_transform(element)) {
        const auto [entry, added] = motion.chains.try_emplace(element.parent().attribute("id").value());
        if (added) entry->second = chain_of(element.parent());
      } else if (std::optional<AnimationTrack> track = sample_weights(element, curves)) {
        motion.weights[element.attribute("id").value()] = std::move(*track);
      }
    }
    return motion;
  }

 private:
  using Curves = std::map<std::size_t, Curve>;  // by the number of their element that they change

  // A target is "node/transform", or the id of a morph's weights, and then perhaps a member.
  void add_channel(Element channel) {
    const std::string target = channel.attribute("target").value();
    const std::size_t slash = target.rfind('/');
    const std::string last = target.substr(slash + 1);
    const std::string name = last.substr(0, last.find('(') != std::string::npos ? last.find('(') : last.rfind('.'));
    const Element node = slash != std::string::npos ? ids_.find("node", target.substr(0, slash)) : Element();
    Element element = node.find_child_by_attribute("sid", name.c_str());
    if (!is_transform(element)) element = ids_.find("source", name);
    const bool is_known = is_transform(element) || element.parent().name() == std::string_view("morph");
    const std::optional<std::size_t> first = first_number(std::string_view(last).substr(name.size()));

    std::vector<Curve> curves = Curve::read(ids_.find("sampler", id_in(channel, "source")), ids_, name_, warnings_);
    for (const Curve& curve : curves) key_limit.check(numbers_ += curve.size());
    if (is_known && first) {
      for (std::size_t i = 0; i < curves.size(); ++i) curves_[element][*first + i] = std::move(curves[i]);
    } else if (!std::ranges::all_of(curves, &Curve::is_constant)) {
      warnings_.add(fmt::format("animation \"{:.100}\": the keys of {:.200} are ignored", name_, target));
    }
  }

  static std::vector<double> times_of(const Curves& curves) {
    std::set<double> all;
    for (const auto& [index, curve] : curves) curve.list_times(all);
    return {all.begin(), all.end()};
  }

  // A track turns by the shorter arc, so no gap between these times may hold half a turn.
  std::vector<double> with_quarter_turns(const std::vector<double>& times, const Curve& angle) {
    constexpr double max_quarters = 1 << 14;
    std::vector<double> filled{times.front()};
    for (std::size_t i = 1; i < times.size(); ++i) {
      const double turn = std::abs(angle.at(times[i]) - angle.at(times[i - 1]));
      const int pieces = static_cast<int>(std::clamp(std::ceil(turn / 90), 1.0, max_quarters));
      key_limit.check(numbers_ += pieces);
      for (int piece = 1; piece <= pieces; ++piece)
        filled.push_back(std::lerp(times[i - 1], times[i], static_cast<double>(piece) / pieces));
    }
    return filled;
  }

  static void evaluate(const Curves& curves, double time, std::vector<double>& numbers) {
    for (const auto& [index, curve] : curves) {
      if (index < numbers.size()) numbers[index] = curve.at(time);
    }
  }

  std::optional<AnimationTrack> sample_weights(Element source, const Curves& curves) {
    std::vector<double> weights = numbers_in(source.child("float_array"));
    const std::vector<double> times = times_of(curves);
    key_limit.check(numbers_ += weights.size() * times.size());
    AnimationTrack track{Property::weights};
    for (const double time : times) {
      evaluate(curves, time, weights);
      add_key(track, time, weights);
    }
    return repair_keys(track, name_, warnings_) ? std::optional(cut(track, clip_)) : std::nullopt;
  }

  std::vector<AnimationTrack> sample_transform(Element transform, const Curves& curves) {
    const std::string_view kind = transform.name();
    std::vector<double> times = times_of(curves);
    if (kind == "rotate" && curves.contains(3)) times = with_quarter_turns(times, curves.at(3));
    constexpr std::uint64_t numbers_per_key = 13;
    key_limit.check(numbers_ += numbers_per_key * times.size());
    std::array<AnimationTrack, 3> sampled{{{Property::translation}, {Property::rotation}, {Property::scale}}};
    std::vector<double> numbers = transform_numbers(transform);
    for (const double time : times) {
      evaluate(curves, time, numbers);
      AnimationNode now = node_of(kind, numbers);
      if (kind == "matrix" || kind == "lookat") decompose(now);
      add_key(sampled[0], time, now.translation);
      add_key(sampled[1], time, now.rotation);
      add_key(sampled[2], time, now.scale);
    }
    std::vector<AnimationTrack> tracks;
    for (AnimationTrack& track : sampled) {
      if (repair_keys(track, name_, warnings_)) tracks.push_back(cut(track, clip_));
    }
    return tracks;
  }

  // The transforms without keys go into the matrix of the next link, so pivots and shear stay exact.
  std::vector<AnimationNode> chain_of(Element node) {
    std::vector<AnimationNode> chain(1);
    for (const Element transform : node.children()) {
      if (!is_transform(transform)) continue;
      if (const auto curves = curves_.find(transform); curves != curves_.end()) {
        chain.back().tracks = sample_transform(transform, curves->second);
        if (!chain.back().tracks.empty()) {
          chain.emplace_back();
          continue;
        }
      }
      const AnimationNode still = node_of(transform.name(), transform_numbers(transform));
      chain.back().matrix =
          chain.back().matrix * still.matrix * compose(still.translation, still.rotation, still.scale);
    }
    return chain;
  }

  const ClipSource& clip_;
  std::string name_;
  const ElementsById& ids_;
  Warnings& warnings_;
  std::map<Element, Curves> curves_;  // by a node's transform, or a morph's <source> of weights
  std::uint64_t numbers_ = 0;         // so far, for the limit
};

}  // namespace

Motion read_motion(const ClipSource& clip, const ElementsById& ids, Warnings& warnings) {
  return MotionReader(clip, ids, warnings).read();
}

}  // namespace warpath::import::collada
