#include "host/import/fbx/curves.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "host/import/common/clips.h"
#include "host/import/diagnose.h"
#include "host/import/limits.h"
#include "host/scene/animation/check_animation.h"

namespace warpath::import::fbx {
namespace {

// The bits of `KeyAttrFlags`.
constexpr std::uint32_t key_is_step = 0x2;
constexpr std::uint32_t key_is_linear = 0x4;
constexpr std::uint32_t key_is_cubic = 0x8;
constexpr std::uint32_t key_steps_to_next = 0x100;
constexpr std::array<std::uint32_t, 2> key_has_weight{0x1000000, 0x2000000};

constexpr double step_seconds = 1e-6;

// Keys that are at most a frame apart have been baked. Longer gaps are filled, up to a limit for the whole take.
constexpr double baked_gap = 1 / 23.0;
constexpr double fill_gap = 1 / 120.0;
constexpr double max_filled = 1 << 15;

double bezier(double a, double b, double c, double d, double u) {
  const double v = 1 - u;
  return v * v * (a * v + 3 * b * u) + u * u * (3 * c * v + d * u);
}

std::uint32_t word_of(double number) {
  return std::abs(number) < 0x1p32 ? static_cast<std::uint32_t>(static_cast<std::int64_t>(number)) : 0;
}

// A binary file has "name\0\1AnimStack", and a text file "AnimStack::name".
std::string take_name(const Object& take) {
  constexpr std::string_view prefix = "AnimStack::";
  const std::string_view name = take.label.substr(0, take.label.find('\0'));
  return std::string(name.substr(name.starts_with(prefix) ? prefix.size() : 0));
}

// In ticks. A take that gives none runs from 0 to its last key.
std::pair<double, double> range_of(const Object& take) {
  const double start = take.number("LocalStart", 0);
  if (const double stop = take.number("LocalStop", 0); stop > start && std::isfinite(stop - start))
    return {start, stop};
  double last = 0;
  for (const Object* layer : take.sources_of("AnimationLayer")) {
    for (const Object* node : layer->sources_of("AnimationCurveNode")) {
      for (const auto& [component, curve] : node->drivers) {
        for (const double time : curve->record("KeyTime").array()) last = std::max(last, time);
      }
    }
  }
  return {0, last};
}

AnimationClip clip_of(const Object& take, const Document& document) {
  const auto [start, stop] = range_of(take);
  return {take_name(take), std::min((stop - start) / document.ticks_per_second(), max_time)};
}

bool has_changing_curve(const Object& node) {
  return std::ranges::any_of(node.drivers, [](const auto& driver) {
    const std::vector<double> values = driver.second->record("KeyValueFloat").array();
    return std::ranges::adjacent_find(values, std::not_equal_to()) != values.end();
  });
}

std::vector<double> filled_times(const std::set<double>& keys, double duration) {
  std::vector<double> times{0};
  const auto go_to = [&](double time) {
    const double from = times.back();
    const double gap = time - from;
    const int parts =
        gap > baked_gap ? static_cast<int>(std::ceil(gap / std::max(fill_gap, duration / max_filled))) : 1;
    for (int part = 1; part < parts; ++part) times.push_back(from + gap * part / parts);
    if (gap > 0) times.push_back(time);
  };
  for (const double key : keys) go_to(std::min(key, duration));
  go_to(duration);
  return times;
}

}  // namespace

// Each has four floats: its two slopes, its two weights in one word, and a velocity. Most text files write their bits.
std::vector<Curve::Segment> Curve::read_segments(const Object& curve) {
  const Record record = curve.record("KeyAttrDataFloat");
  std::vector<double> data = record.array();
  const bool are_bits = !record.is_binary && std::ranges::all_of(data, [](double x) { return x == std::trunc(x); });
  const auto bits = [&](std::size_t at) {
    if (at >= data.size()) return 0U;
    return are_bits ? word_of(data[at]) : std::bit_cast<std::uint32_t>(static_cast<float>(data[at]));
  };
  std::vector<Segment> segments;
  for (const double flags : curve.record("KeyAttrFlags").array()) {
    const std::size_t first = 4 * segments.size();
    Segment& segment = segments.emplace_back(Segment{word_of(flags)});
    for (std::size_t end = 0; end < 2; ++end) {
      if (const auto slope = std::bit_cast<float>(bits(first + end)); std::isfinite(slope)) segment.slopes[end] = slope;
      if ((segment.flags & key_has_weight[end]) != 0)
        segment.weights[end] = std::min((bits(first + 2) >> (16 * end) & 0xFFFFU) / 9999.0, 1.0);
    }
  }
  segments.push_back({key_is_linear});  // for keys that have none
  return segments;
}

std::optional<Curve> Curve::read(const Object& curve, double start, double ticks_per_second, const std::string& clip,
                                 Warnings& warnings) {
  Curve read;
  read.segments_ = read_segments(curve);
  read.keys_.property = Property::weights;
  for (const double ticks : curve.record("KeyTime").array())
    read.keys_.times.push_back((ticks - start) / ticks_per_second);
  std::vector<double> runs = curve.record("KeyAttrRefCount").array();  // of keys that share a segment
  std::size_t run = 0;
  for (const double value : curve.record("KeyValueFloat").array()) {
    while (run < runs.size() && !(runs[run]-- >= 1)) ++run;
    read.keys_.values.insert(read.keys_.values.end(), {static_cast<float>(value), static_cast<float>(run)});
  }
  if (read.keys_.values.size() != 2 * read.keys_.times.size()) read.keys_.values.clear();
  return repair_keys(read.keys_, clip, warnings) ? std::optional(std::move(read)) : std::nullopt;
}

const Curve::Segment& Curve::segment_of(std::size_t key) const {
  return segments_[std::min(static_cast<std::size_t>(keys_.values[2 * key + 1]), segments_.size() - 1)];
}

double Curve::at(double time) const {
  const std::vector<double>& times = keys_.times;
  const std::size_t next = std::ranges::upper_bound(times, time) - times.begin();
  if (next == 0 || next == times.size()) return value_of(next == 0 ? 0 : next - 1);
  const auto& [flags, slopes, weights] = segment_of(next - 1);
  const double from = value_of(next - 1);
  const double to = value_of(next);
  const double span = times[next] - times[next - 1];
  const double share = (time - times[next - 1]) / span;
  if ((flags & key_is_step) != 0) return (flags & key_steps_to_next) != 0 && share > 0 ? to : from;
  if ((flags & key_is_cubic) == 0 || share == 0) return from + (to - from) * share;
  double u = share;
  if (weights != Segment{}.weights) {
    constexpr int halvings = 32;
    u = 0.5;
    for (int i = 2; i <= halvings; ++i)
      u += std::ldexp(bezier(0, weights[0], 1 - weights[1], 1, u) < share ? 1.0 : -1.0, -i);
  }
  return bezier(from, from + slopes[0] * weights[0] * span, to - slopes[1] * weights[1] * span, to, u);
}

void Curve::list_times(std::set<double>& times) const {
  times.insert(keys_.times.begin(), keys_.times.end());
  for (std::size_t key = 0; key + 1 < keys_.times.size(); ++key) {
    const std::uint32_t flags = segment_of(key).flags;
    if ((flags & key_is_step) == 0 || value_of(key) == value_of(key + 1)) continue;
    times.insert((flags & key_steps_to_next) != 0 ? keys_.times[key] + step_seconds
                                                  : keys_.times[key + 1] - step_seconds);
  }
}

std::vector<AnimationClip> list_clips(const Document& document) {
  std::vector<AnimationClip> clips;
  for (const Object* take : document.takes()) clips.push_back(clip_of(*take, document));
  return clips;
}

Take::Take(const Document& document, std::size_t index, Warnings& warnings) {
  const Object& take = *document.takes()[index];
  clip_ = clip_of(take, document);
  const double start = range_of(take).first;
  const std::vector<const Object*> layers = take.sources_of("AnimationLayer");
  std::set<double> keys;
  std::uint64_t count = 0;
  const auto read_layer = [&](const Object& layer, const Object& node, std::string_view property) {
    const bool is_base = &layer == layers.front();
    Layer own{.weight = is_base ? 1 : std::max(0.0, std::min(layer.number("Weight", 100) / 100, 1.0)),
              .adds = !is_base && layer.number("BlendMode", 0) == 0};
    for (std::size_t axis = 0; axis < (property == percent ? 1 : 3); ++axis) {
      const std::string_view component =
          property == percent ? "d|DeformPercent" : std::array{"d|X", "d|Y", "d|Z"}[axis];
      if (node.properties.contains(component)) own.constants[axis] = node.number(component, 0);
      const auto found = node.drivers.find(component);
      if (found == node.drivers.end()) continue;
      key_limit.check(count += found->second->record("KeyTime").array_length().value_or(0));
      own.curves[axis] = Curve::read(*found->second, start, document.ticks_per_second(), clip_.name, warnings);
      if (own.curves[axis]) own.curves[axis]->list_times(keys);
    }
    return own;
  };
  for (const Object* layer : layers) {
    if (layer->number("Mute", 0) != 0) continue;
    for (const Object* node : layer->sources_of("AnimationCurveNode")) {
      const auto [object, property] = node->driven;
      if (object != nullptr && is_one_of(property, {translation, rotation, scaling, percent})) {
        layers_[{object, property}].push_back(read_layer(*layer, *node, property));
      } else if (const bool repeats_a_channel = object != nullptr && object->kind == "Geometry";
                 !repeats_a_channel && has_changing_curve(*node)) {
        warnings.add(fmt::format("animation \"{:.100}\": the keys of {:.100} are ignored", clip_.name, property));
      }
    }
  }
  times_ = filled_times(keys, clip_.duration);
}

Double3 Take::value(const Object& object, std::string_view property, Double3 rest, double time) const {
  const auto found = layers_.find({&object, property});
  if (found == layers_.end()) return rest;
  for (const Layer& layer : found->second) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const std::optional<double> own = layer.curves[axis] ? layer.curves[axis]->at(time) : layer.constants[axis];
      if (!own) continue;
      const double whole = !layer.adds ? *own : property == scaling ? rest[axis] * *own : rest[axis] + *own;
      rest[axis] = std::lerp(rest[axis], whole, layer.weight);
    }
  }
  return rest;
}

}  // namespace warpath::import::fbx
