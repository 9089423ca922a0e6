#include "host/import/common/clips.h"

#include <algorithm>
#include <cmath>
#include <span>

#include <boost/qvm/mat.hpp>
#include <boost/qvm/quat.hpp>
#include <boost/qvm/quat_operations.hpp>
#include <fmt/ranges.h>

#include "host/import/limits.h"
#include "host/scene/animation/check_animation.h"
#include "host/scene/transform.h"

namespace warpath::import {
namespace {

bool is_visibility(const AnimationTrack& track) { return track.property == Property::visibility; }

}  // namespace

std::optional<std::size_t> choose_clip(const std::vector<AnimationClip>& clips, const LoadOptions& options) {
  if (!options.animation) return std::nullopt;
  const std::string& wanted = *options.animation;
  if (wanted.empty()) return clips.empty() ? std::nullopt : std::optional<std::size_t>(0);
  const auto named = std::ranges::find(clips, wanted, &AnimationClip::name);
  if (named != clips.end()) return named - clips.begin();
  std::vector<std::string> known;
  for (std::size_t i = 0; i < clips.size(); ++i) {
    if (wanted == std::to_string(i)) return i;
    known.push_back(clips[i].name.empty() ? std::to_string(i) : fmt::format("{} ({:.60})", i, clips[i].name));
  }
  if (clips.empty()) throw Error(fmt::format("`LoadOptions::animation` {}: the file has none; leave it out", wanted));
  throw Error(fmt::format("`LoadOptions::animation` {}: there is no such clip; choose from {:.2000}", wanted,
                          fmt::to_string(fmt::join(known, ", "))));
}

bool repair_keys(AnimationTrack& track, const std::string& clip, Warnings& warnings) {
  const auto warn = [&](std::string_view what) { warnings.add(fmt::format("animation \"{:.100}\": {}", clip, what)); };
  if (!has_whole_keys(track)) {
    warn(track.times.empty() ? "channels with no keys are ignored"
                             : "channels whose values do not match their times are ignored");
    return false;
  }
  const std::size_t size = key_size(track);
  const auto values_of = [&](std::size_t key) { return std::span(track.values).subspan(key * size, size); };
  std::vector<std::size_t> keys;
  for (std::size_t key = 0; key < track.times.size(); ++key) {
    const auto is_finite = [](float value) { return std::isfinite(value); };
    if (std::abs(track.times[key]) <= max_time && std::ranges::all_of(values_of(key), is_finite)) keys.push_back(key);
  }
  const auto time_of = [&](std::size_t key) { return track.times[key]; };
  const bool is_sorted = std::ranges::is_sorted(keys, {}, time_of);
  if (keys.size() == track.times.size() && is_sorted) return true;
  if (keys.size() < track.times.size()) warn("keys that are not finite, or lie beyond 1e9 s, are dropped");
  if (!is_sorted) warn("keys that are out of order are sorted by time");
  std::ranges::stable_sort(keys, {}, time_of);
  AnimationTrack repaired{.property = track.property, .interpolation = track.interpolation, .field = track.field};
  for (const std::size_t key : keys) {
    repaired.times.push_back(track.times[key]);
    std::ranges::copy(values_of(key), std::back_inserter(repaired.values));
  }
  track = std::move(repaired);
  return !keys.empty();
}

AnimationTrack constant_track(Property property, std::vector<float> value, std::string field) {
  return {property, AnimationTrack::Interpolation::step, {0}, std::move(value), std::move(field)};
}

void decompose(AnimationNode& node) {
  const Transform map = std::exchange(node.matrix, {});
  node.translation = column(map, 3);
  std::array<Double3, 3> axes{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const double sign = determinant(map) < 0 ? -1 : 1;
    node.scale[axis] = length(column(map, axis)) * sign;
    axes[axis] = unit(column(map, axis)) * sign;
  }
  // An axis that is scaled to nothing is square to the other two.
  boost::qvm::mat<double, 3, 3> turn{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const Double3 direction =
        axes[axis] != Double3{} ? axes[axis] : unit(cross(axes[(axis + 1) % 3], axes[(axis + 2) % 3]));
    if (direction == Double3{}) return;
    for (std::size_t row = 0; row < 3; ++row) turn.a[row][axis] = direction[row];
  }
  const auto [w, x, y, z] = boost::qvm::convert_to<boost::qvm::quat<double>>(turn).a;
  node.rotation = {x, y, z, w};
}

AnimationBuilder::AnimationBuilder(const AnimationClip& clip, std::vector<SourceNode> nodes)
    : sources_(std::move(nodes)), states_(sources_.size()), animation_{clip} {
  std::vector<std::size_t> chain;
  for (std::size_t first = 0; first < sources_.size(); ++first) {
    for (std::optional<std::size_t> at = first; at && !states_[*at].known; at = sources_[*at].own.parent)
      chain.push_back(*at);
    for (; !chain.empty(); chain.pop_back()) {
      const AnimationNode& node = sources_[chain.back()].own;
      const State above = node.parent ? states_[*node.parent] : State{};
      states_[chain.back()] = {true, above.moves || !std::ranges::all_of(node.tracks, is_visibility),
                               above.blinks || std::ranges::any_of(node.tracks, is_visibility)};
    }
  }
}

std::uint32_t AnimationBuilder::add(AnimationNode node) {
  for (const AnimationTrack& track : node.tracks) key_limit.check(values_ += track.values.size());
  animation_.nodes.push_back(std::move(node));
  return static_cast<std::uint32_t>(animation_.nodes.size() - 1);
}

std::uint32_t AnimationBuilder::attach(std::size_t node, const std::vector<AnimationTrack>& tracks) {
  const std::uint32_t place = node_for(node);
  return tracks.empty() ? place : add({.parent = place, .tracks = tracks});
}

std::uint32_t AnimationBuilder::find_or_add(std::size_t node, bool with_transform) {
  const auto changes = [&](std::size_t at) { return with_transform ? moves(at) : blinks(at); };
  std::vector<std::size_t> chain;
  for (std::optional<std::size_t> at = node; at && !added_.contains({*at, with_transform});) {
    chain.push_back(*at);
    at = changes(*at) ? sources_[*at].own.parent : std::nullopt;
  }
  for (; !chain.empty(); chain.pop_back()) {
    const SourceNode& source = sources_[chain.back()];
    AnimationNode made{.matrix = with_transform ? source.to_world : Transform{}, .visible = !source.hidden};
    if (changes(chain.back())) {
      made = with_transform ? source.own : AnimationNode{.visible = source.own.visible};
      if (!with_transform) std::ranges::copy_if(source.own.tracks, std::back_inserter(made.tracks), is_visibility);
      if (source.own.parent) made.parent = added_.at({*source.own.parent, with_transform});
    }
    added_[{chain.back(), with_transform}] = add(std::move(made));
  }
  return added_.at({node, with_transform});
}

}  // namespace warpath::import
