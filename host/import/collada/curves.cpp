#include "host/import/collada/curves.h"

#include <algorithm>

#include <fmt/format.h>

#include "host/import/common/clips.h"
#include "host/import/common/curves.h"

namespace warpath::import::collada {
namespace {

constexpr double max_pieces = 128;  // of a cubic segment

// The arrays of a sampler.
struct Keys {
  Keys(Element sampler, const ElementsById& ids) {
    const auto numbers = [&](const char* semantic) {
      return numbers_in(ids.source_of(sampler, semantic).child("float_array"));
    };
    times = numbers("INPUT");
    values = numbers("OUTPUT");
    tangents = {numbers("IN_TANGENT"), numbers("OUT_TANGENT")};
    kinds = words_in(ids.source_of(sampler, "INTERPOLATION").child("Name_array"));
  }

  std::size_t width() const { return times.empty() ? 0 : values.size() / times.size(); }

  // From this key to the next.
  std::string_view kind(std::size_t key) const {
    return kinds.empty() ? "LINEAR" : kinds[std::min(key, kinds.size() - 1)];
  }

  bool has_tangents() const {
    return std::ranges::all_of(tangents, [&](const std::vector<double>& side) {
      return side.size() == values.size() || side.size() == 2 * values.size();
    });
  }

  // The time and the value of a Bézier control point, relative to its key. A tangent is a time and a value or, before
  // COLLADA 1.4.1, a value that lies a third of the way to the neighbouring key.
  std::array<double, 2> control_point(std::size_t key, std::size_t component, bool is_out) const {
    if (!has_tangents() || key == (is_out ? times.size() - 1 : 0)) return {};
    const std::size_t neighbour = is_out ? key + 1 : key - 1;
    const std::size_t at = key * width() + component;
    const std::vector<double>& side = tangents[is_out ? 1 : 0];
    const bool has_time = side.size() > values.size();
    const double given = side[has_time ? 2 * at + 1 : at];
    const double third = (times[neighbour] - times[key]) / 3;
    const std::string_view segment = kind(std::min(key, neighbour));
    if (segment == "BEZIER") return {has_time ? side[2 * at] - times[key] : third, given - values[at]};
    if (segment != "HERMITE") return {};
    const double factor = (is_out ? 1.0 : -1.0) / 3;
    return {has_time ? side[2 * at] * factor : third, given * factor};
  }

  std::vector<double> times, values;
  std::array<std::vector<double>, 2> tangents;  // in and out
  std::vector<std::string_view> kinds;
};

}  // namespace

std::vector<Curve> Curve::read(Element sampler, const ElementsById& ids, const std::string& clip, Warnings& warnings) {
  const Keys keys(sampler, ids);
  const std::size_t width = keys.width();
  const bool is_whole = width > 0 && keys.values.size() == width * keys.times.size();
  std::vector<Shape> shapes(keys.times.size(), Shape::linear);
  for (std::size_t key = 0; key + 1 < shapes.size(); ++key) {
    const std::string_view kind = keys.kind(key);
    if (kind == "STEP") shapes[key] = Shape::step;
    if ((kind == "BEZIER" || kind == "HERMITE") && keys.has_tangents()) shapes[key] = Shape::cubic;
    if (kind == "CARDINAL" || kind == "BSPLINE")
      warnings.add(fmt::format("animation \"{:.100}\": {} keys are interpolated linearly", clip, kind));
  }
  std::vector<Curve> curves(is_whole ? width : 1);
  for (std::size_t component = 0; component < curves.size(); ++component) {
    AnimationTrack& track = curves[component].keys_;
    track = {.property = Property::weights, .times = keys.times};
    for (std::size_t key = 0; is_whole && key < keys.times.size(); ++key) {
      const std::array<double, 2> in = keys.control_point(key, component, false);
      const std::array<double, 2> out = keys.control_point(key, component, true);
      for (const double number : {keys.values[key * width + component], in[0], in[1], out[0], out[1]})
        track.values.push_back(static_cast<float>(number));
      track.values.push_back(static_cast<float>(shapes[key]));
    }
    if (!repair_keys(track, clip, warnings)) return {};
  }
  return curves;
}

bool Curve::is_constant() const {
  for (std::size_t key = 1; key < size(); ++key) {
    if (field(key, value) != field(0, value)) return false;
  }
  return true;
}

// Files round times to six digits, and a frame that falls on a step must show the new key. So it comes a little early.
double Curve::step_time_after(std::size_t key) const {
  const double end = keys_.times[key + 1];
  return end - std::min(1e-5 * std::max(std::abs(end), 1.0), (end - keys_.times[key]) / 4);
}

double Curve::at(double time) const {
  const std::vector<double>& times = keys_.times;
  const std::size_t next = std::ranges::upper_bound(times, time) - times.begin();
  if (next == 0 || next == size()) return field(next == 0 ? 0 : next - 1, value);
  const std::size_t key = next - 1;
  const double from = field(key, value);
  const double to = field(next, value);
  if (shape_after(key) == Shape::step) return time < step_time_after(key) ? from : to;
  const double span = times[next] - times[key];
  const double share = (time - times[key]) / span;
  if (shape_after(key) == Shape::linear || share == 0) return std::lerp(from, to, share);
  return bezier_at(
      {from, from + field(key, out_value), to + field(next, in_value), to},
      {std::clamp(field(key, out_time) / span, 0.0, 1.0), std::clamp(-field(next, in_time) / span, 0.0, 1.0)}, share);
}

void Curve::list_times(std::set<double>& times) const {
  times.insert(keys_.times.begin(), keys_.times.end());
  for (std::size_t key = 0; key + 1 < size(); ++key) {
    const double end = keys_.times[key + 1];
    const double span = end - keys_.times[key];
    if (shape_after(key) == Shape::step) {
      const double step = step_time_after(key);
      times.insert({step - (end - step), step});
    } else if (shape_after(key) == Shape::cubic && span > baked_gap) {
      const int pieces = static_cast<int>(std::min(std::ceil(span / fill_gap), max_pieces));
      for (int piece = 1; piece < pieces; ++piece) times.insert(keys_.times[key] + span * piece / pieces);
    }
  }
}

}  // namespace warpath::import::collada
