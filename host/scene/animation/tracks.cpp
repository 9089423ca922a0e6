#include "host/scene/animation/tracks.h"

#include <algorithm>
#include <numeric>

#include "host/scene/material_fields.h"
#include "host/scene/transform.h"

namespace warpath {
namespace {

using Interpolation = AnimationTrack::Interpolation;
using Values = std::vector<double>;

double inner(const Values& a, const Values& b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0.0); }

Values weighted_sum(Values a, double a_weight, const Values& b, double b_weight) {
  for (std::size_t i = 0; i < a.size(); ++i) a[i] = a[i] * a_weight + b[i] * b_weight;
  return a;
}

Values slerp(const Values& from, const Values& to, double share) {
  const double from_length = std::sqrt(inner(from, from));
  const double to_length = std::sqrt(inner(to, to));
  if (from_length == 0 || to_length == 0) return from;
  const double cosine = inner(from, to) / (from_length * to_length);
  const double angle = std::acos(std::min(std::abs(cosine), 1.0));
  const auto weight = [&](double part) { return angle < 1e-6 ? part : std::sin(part * angle) / std::sin(angle); };
  return weighted_sum(from, weight(1 - share) / from_length, to, (cosine < 0 ? -1 : 1) * weight(share) / to_length);
}

// 0 for any.
std::size_t width_of(const AnimationTrack& track) {
  using enum Property;
  switch (track.property) {
    case weights:
      return 0;
    case uv_offset:
    case uv_scale:
      return 2;
    case translation:
    case scale:
    case color:
    case emission:
      return 3;
    case rotation:
    case base_color:
      return 4;
    case material_value:
      return std::holds_alternative<Float3 Material::*>(field_of(track)->member) ? 3 : 1;
    default:
      return 1;
  }
}

}  // namespace

const MaterialField* field_of(const AnimationTrack& track) {
  const auto* row = std::ranges::find(material_table::rows, track.field, &MaterialField::gltf_path);
  if (row == material_table::rows.end() || track.field.empty()) return nullptr;
  const bool is_value =
      std::holds_alternative<float Material::*>(row->member) || std::holds_alternative<Float3 Material::*>(row->member);
  return (track.property == Property::material_value ? is_value : material_table::is_texture(*row)) ? row : nullptr;
}

bool has_whole_keys(const AnimationTrack& track) {
  if (track.property >= Property::material_value && field_of(track) == nullptr) return false;
  const std::size_t count = track.times.size() * (track.interpolation == Interpolation::cubic ? 3 : 1);
  if (count == 0 || track.values.empty()) return false;
  const std::size_t width = width_of(track);
  return width == 0 ? track.values.size() % count == 0 : track.values.size() == count * width;
}

std::vector<double> value_at(const AnimationTrack& track, double time) {
  const bool is_cubic = track.interpolation == Interpolation::cubic;
  const std::size_t width = key_size(track) / (is_cubic ? 3 : 1);
  // `part` is -1 for a cubic key's in-tangent, and 1 for its out-tangent.
  const auto read = [&](std::size_t key, int part = 0) {
    const float* first = &track.values[(is_cubic ? 3 * key + 1 + part : key) * width];
    return Values(first, first + width);
  };
  // Files round times to float, and a frame that falls on a step must show that key.
  const bool is_step = track.interpolation == Interpolation::step;
  const std::size_t next =
      std::ranges::upper_bound(track.times, is_step ? time + std::abs(time) * 0x1p-23 : time) - track.times.begin();
  if (next == 0) return read(0);
  const std::size_t key = next - 1;
  if (next == track.times.size() || is_step) return read(key);

  const double span = track.times[next] - track.times[key];
  const double t = (time - track.times[key]) / span;
  if (is_cubic) {
    const double rise = t * t * (3 - 2 * t);
    return weighted_sum(weighted_sum(read(key), 1 - rise, read(next), rise), 1,
                        weighted_sum(read(key, 1), 1 - t, read(next, -1), -t), span * t * (1 - t));
  }
  if (track.property == Property::rotation) return slerp(read(key), read(next), t);
  // In this form, equal keys give exactly their value.
  return weighted_sum(read(key), 1, weighted_sum(read(next), 1, read(key), -1), t);
}

Transform compose(const Double3& translation, const Quaternion& rotation, const Double3& scale) {
  const Double3 axis{rotation[0], rotation[1], rotation[2]};
  const double square = dot(axis, axis) + rotation[3] * rotation[3];
  const auto rotate = [&](const Double3& v) {
    return square > 0 ? v + cross(axis, cross(axis, v) + v * rotation[3]) * (2 / square) : v;
  };
  return from_columns(rotate({scale[0], 0, 0}), rotate({0, scale[1], 0}), rotate({0, 0, scale[2]}), translation);
}

}  // namespace warpath
