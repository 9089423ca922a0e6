#include "host/import/fbx/curves.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "host/import/common/clips.h"
#include "host/import/diagnose.h"
#include "host/import/fbx/placement.h"
#include "host/import/fbx/tangents.h"
#include "host/import/limits.h"
#include "host/scene/animation/check_animation.h"

namespace warpath::import::fbx {
namespace {

// The bits of `KeyAttrFlags`.
constexpr std::uint32_t key_is_step = 0x2;
constexpr std::uint32_t key_is_linear = 0x4;
constexpr std::uint32_t key_is_cubic = 0x8;
constexpr std::uint32_t key_steps_to_next = 0x100;
constexpr std::uint32_t key_is_automatic = 0x100;  // of a cubic key
constexpr std::uint32_t key_is_tcb = 0x200;
constexpr std::uint32_t key_has_slopes = 0x400;
constexpr std::array<std::uint32_t, 2> key_has_weight{0x1000000, 0x2000000};

constexpr double step_seconds = 1e-6;

constexpr double max_filled = 1 << 15;  // the samples that fill the gaps of a take, or repeat one curve

// A scale keeps its sign, unless it has no weight at all.
double signed_power(double scale, double weight) {
  return weight == 0 ? 1 : std::copysign(std::pow(std::abs(scale), weight), scale);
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

// In ticks: from its properties, or else from the section "Takes". One with neither runs to its last key.
std::pair<double, double> range_of(const Object& take, const Document& document) {
  const auto is_range = [](double from, double to) { return to > from && std::isfinite(to - from); };
  const double start = take.number("LocalStart", 0);
  if (const double stop = take.number("LocalStop", 0); is_range(start, stop)) return {start, stop};
  if (const Record listed = document.listed_range(take_name(take));
      is_range(listed.field(0).number, listed.field(1).number))
    return {listed.field(0).number, listed.field(1).number};
  double last = 0;
  for (const Object* layer : take.sources_of("AnimationLayer")) {
    for (const Object* node : layer->sources_of("AnimationCurveNode")) {
      for (const auto& [component, curve] : node->drivers) {
        for (const double time : curve->record("KeyTime").array()) last = std::max(last, time);
      }
    }
  }
  return {is_range(start, last) ? start : 0, last};
}

AnimationClip clip_of(const Object& take, const Document& document) {
  const auto [start, stop] = range_of(take, document);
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
    if (const auto bias = std::bit_cast<float>(bits(first + 2)); std::isfinite(bias)) segment.tcb_bias = bias;
    for (std::size_t end = 0; end < 2; ++end) {
      if (const auto slope = std::bit_cast<float>(bits(first + end)); std::isfinite(slope)) segment.slopes[end] = slope;
      if ((segment.flags & key_has_weight[end]) != 0)
        segment.weights[end] = std::min((bits(first + 2) >> (16 * end) & 0xFFFFU) / 9999.0, 1.0);
    }
  }
  segments.push_back({key_is_linear});  // for keys that have none
  return segments;
}

// A text file has the mode's letter, and a binary one its code.
Curve::Extrapolation Curve::read_extrapolation(const Object& curve, std::string_view name) {
  const auto field = [&](std::string_view child) {
    const auto entry = curve.extrapolation.find({name, child});
    return entry != curve.extrapolation.end() ? std::optional(entry->second.field(0)) : std::nullopt;
  };
  const std::optional<Field> type = field("Type");
  if (!type) return {};
  const double count = field("Repetition").value_or(Field{.number = -1}).number;
  return {static_cast<Extrapolation::Mode>(type->text.empty() ? static_cast<char>(type->id) : type->text[0]),
          count >= 0 ? std::floor(count) : std::numeric_limits<double>::infinity()};
}

std::optional<Curve> Curve::read(const Object& curve, double start, double ticks_per_second, const std::string& clip,
                                 Warnings& warnings) {
  Curve read;
  read.before_ = read_extrapolation(curve, "Pre-Extrapolation");
  read.after_ = read_extrapolation(curve, "Post-Extrapolation");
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
  if (!repair_keys(read.keys_, clip, warnings)) return std::nullopt;
  const std::vector<Segment> shared = read_segments(curve);
  for (std::size_t key = 0; key < read.keys_.times.size(); ++key)
    read.segments_.push_back(
        shared[std::min(static_cast<std::size_t>(read.keys_.values[2 * key + 1]), shared.size() - 1)]);
  read.compute_slopes();
  return read;
}

void Curve::compute_slopes() {
  const auto neighbour = [&](std::size_t segment, std::size_t end) -> std::optional<Neighbour> {
    const double span = keys_.times[segment + 1] - keys_.times[segment];
    if (span == 0) return std::nullopt;
    return Neighbour{span, value_of(segment + 1) - value_of(segment), segments_[segment].weights[end]};
  };
  for (std::size_t key = 0; key < segments_.size(); ++key) {
    Segment& own = segments_[key];
    const Neighbours sides{key > 0 ? neighbour(key - 1, 1) : std::nullopt,
                           key + 1 < segments_.size() ? neighbour(key, 0) : std::nullopt};
    if ((own.flags & (key_is_step | key_is_cubic)) != key_is_cubic || (!sides[0] && !sides[1])) continue;
    std::array<double, 2> slopes{};  // before the key and after it
    if ((own.flags & key_is_tcb) != 0) {
      slopes = tcb_slopes(sides, own.slopes[0], own.slopes[1], own.tcb_bias);
      own.slopes[1] = 0;
    } else if ((own.flags & (key_is_automatic | key_has_slopes)) == key_is_automatic) {
      slopes = {automatic_slope(sides, own.flags, key > 0 ? -segments_[key - 1].slopes[1] : 0),
                automatic_slope(sides, own.flags, own.slopes[0])};
    } else {
      continue;
    }
    if (key > 0) segments_[key - 1].slopes[1] = slopes[0];
    own.slopes[0] = slopes[1];
  }
}

double Curve::at(double time) const {
  using enum Extrapolation::Mode;
  const double first = keys_.times.front();
  const double last = keys_.times.back();
  const double period = last - first;
  const bool is_after = time > last;
  if ((time >= first && !is_after) || period == 0) return interpolate(time);
  const Extrapolation& rule = is_after ? after_ : before_;
  const double beyond = time - (is_after ? last : first);
  if (rule.mode == slope) return interpolate(time) + slope_at_end(is_after) * beyond;
  if (!rule.repeats()) return interpolate(time);
  // A time on a seam belongs to the later repeat, even if it was rounded.
  const double cycle = std::clamp(std::floor((time - first) / period + 1e-9), -before_.count, after_.count);
  const double within = time - cycle * period;
  if (rule.mode == mirror && std::fmod(cycle, 2) != 0) return interpolate(first + last - within);
  return interpolate(within) + (rule.mode == accumulate ? cycle * (interpolate(last) - value_of(0)) : 0);
}

// Of the first segment's start, or the last one's end.
double Curve::slope_at_end(bool is_last) const {
  const std::size_t key = is_last ? keys_.times.size() - 2 : 0;
  const Segment& segment = segments_[key];
  const double span = keys_.times[key + 1] - keys_.times[key];
  if ((segment.flags & key_is_step) != 0 || span == 0) return 0;
  return (segment.flags & key_is_cubic) != 0 ? segment.slopes[is_last ? 1 : 0]
                                             : (value_of(key + 1) - value_of(key)) / span;
}

double Curve::interpolate(double time) const {
  const std::vector<double>& times = keys_.times;
  const std::size_t next = std::ranges::upper_bound(times, time) - times.begin();
  if (next == 0 || next == times.size()) return value_of(next == 0 ? 0 : next - 1);
  const auto& [flags, slopes, weights, tcb_bias] = segments_[next - 1];
  const double from = value_of(next - 1);
  const double to = value_of(next);
  const double span = times[next] - times[next - 1];
  const double share = (time - times[next - 1]) / span;
  if ((flags & key_is_step) != 0) return (flags & key_steps_to_next) != 0 && share > 0 ? to : from;
  if ((flags & key_is_cubic) == 0 || share == 0) return from + (to - from) * share;
  return bezier_at({from, from + slopes[0] * weights[0] * span, to - slopes[1] * weights[1] * span, to}, weights,
                   share);
}

void Curve::list_times(double duration, std::set<double>& times) const {
  std::vector<double> own = keys_.times;
  for (std::size_t key = 0; key + 1 < keys_.times.size(); ++key) {
    const std::uint32_t flags = segments_[key].flags;
    if ((flags & key_is_step) == 0 || value_of(key) == value_of(key + 1)) continue;
    own.push_back((flags & key_steps_to_next) != 0 ? keys_.times[key] + step_seconds
                                                   : keys_.times[key + 1] - step_seconds);
  }
  times.insert(own.begin(), own.end());

  const double first = keys_.times.front();
  const double last = keys_.times.back();
  const double period = last - first;
  if (period == 0 || (!before_.repeats() && !after_.repeats())) return;
  own.push_back(last - step_seconds);  // it may jump at a seam
  const double lowest = std::max(std::floor(-first / period), before_.repeats() ? -before_.count : 0);
  const double highest = std::min(std::floor((duration - first) / period), after_.repeats() ? after_.count : 0);
  const double cycles = highest - lowest + 1;
  if (cycles < 1 || cycles * static_cast<double>(own.size()) > max_filled) return;
  for (int i = 0; i < static_cast<int>(cycles); ++i) {
    const double cycle = lowest + i;
    const bool is_mirrored =
        (cycle < 0 ? before_ : after_).mode == Extrapolation::Mode::mirror && std::fmod(cycle, 2) != 0;
    for (const double time : own) times.insert((is_mirrored ? first + last - time : time) + cycle * period);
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
  const double start = range_of(take, document).first;
  const std::vector<const Object*> layers = take.sources_of("AnimationLayer");
  std::set<double> keys;
  std::uint64_t count = 0;
  const auto read_layer = [&](const Object& layer, const Object& node, std::string_view property) {
    const bool is_base = &layer == layers.front();
    Layer own{.source = is_base ? nullptr : &layer,
              .weight = layer.number(layer_weight, 100),
              .adds = !is_base && layer.number("BlendMode", 0) == 0};
    if (!is_base && property == rotation) own.composes = layer.number("RotationAccumulationMode", 0) == 0;
    if (!is_base && property == scaling) own.composes = layer.number("ScaleAccumulationMode", 0) == 0;
    const bool is_number = property == percent || property == layer_weight;
    for (std::size_t axis = 0; axis < (is_number ? 1 : 3); ++axis) {
      const std::string component = fmt::format("d|{}", is_number ? property : std::string_view("XYZ").substr(axis, 1));
      if (node.properties.contains(component)) own.constants[axis] = node.number(component, 0);
      const auto found = node.drivers.find(component);
      if (found == node.drivers.end()) continue;
      key_limit.check(count += found->second->record("KeyTime").array_length().value_or(0));
      own.curves[axis] = Curve::read(*found->second, start, document.ticks_per_second(), clip_.name, warnings);
      if (own.curves[axis]) own.curves[axis]->list_times(clip_.duration, keys);
    }
    return own;
  };
  for (const Object* layer : layers) {
    if (layer->number("Mute", 0) != 0) continue;
    for (const Object* node : layer->sources_of("AnimationCurveNode")) {
      const auto [object, property] = node->driven;
      if (object != nullptr && is_one_of(property, {translation, rotation, scaling, percent, layer_weight})) {
        layers_[{object, property}].push_back(read_layer(*layer, *node, property));
      } else if (const bool repeats_a_channel = object != nullptr && object->kind == "Geometry";
                 !repeats_a_channel && has_changing_curve(*node)) {
        warnings.add(fmt::format("animation \"{:.100}\": the keys of {:.100} are ignored", clip_.name, property));
      }
    }
  }
  times_ = filled_times(keys, clip_.duration);
}

// From 0 to 1. The keys of a layer's weight are not themselves blended.
double Take::weight_of(const Layer& layer, double time) const {
  if (layer.source == nullptr) return 1;
  const auto keys = layers_.find({layer.source, layer_weight});
  const bool has_keys = keys != layers_.end() && keys->second.front().curves[0];
  return std::max(0.0, std::min((has_keys ? keys->second.front().curves[0]->at(time) : layer.weight) / 100, 1.0));
}

Double3 Take::value(const Object& object, std::string_view property, Double3 rest, double time) const {
  const auto found = layers_.find({&object, property});
  if (found == layers_.end()) return rest;
  for (const Layer& layer : found->second) {
    const double weight = weight_of(layer, time);
    const bool multiplies = layer.composes && property == scaling;
    Double3 own{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const double neutral = !layer.adds ? rest[axis] : multiplies ? 1 : 0;
      own[axis] = layer.curves[axis] ? layer.curves[axis]->at(time) : layer.constants[axis].value_or(neutral);
    }
    if (layer.composes && property == rotation) {
      rest = blend_rotations(rest, own, layer.adds, weight, object.number("RotationOrder", 0));
      continue;
    }
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const double kept = layer.adds ? 1 : 1 - weight;
      rest[axis] = multiplies ? signed_power(rest[axis], kept) * signed_power(own[axis], weight)
                              : rest[axis] * kept + own[axis] * weight;
    }
  }
  return rest;
}

}  // namespace warpath::import::fbx
