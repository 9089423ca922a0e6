#include "host/import/description/pattern.h"

#include <algorithm>
#include <cmath>

#include <fmt/ranges.h>
#define XXH_INLINE_ALL 1
#include <xxhash.h>

#include "host/import/limits.h"

namespace warpath::import {
namespace {

std::array<std::uint64_t, 2> hash_of(const Pattern& pattern) {
  return pattern.node ? pattern.node->hash : std::array<std::uint64_t, 2>{};
}

Pattern pattern_of(PatternNode node, std::string_view rule_key = {}) {
  const auto& [texture, channels, is_srgb, gamma] = node.lookup;
  std::string key =
      fmt::format("{} {} {} {} {} {} {} {} {} {} {}", fmt::underlying(node.kind), texture.bitmap,
                  fmt::underlying(texture.wrap_u), fmt::underlying(texture.wrap_v), texture.nearest,
                  texture.uv_transform, fmt::underlying(channels), is_srgb, gamma, rule_key, node.attribute);
  for (const Pattern& input : node.inputs) key += fmt::format(" {} {}", input.factor, hash_of(input));
  const XXH128_hash_t hash = XXH3_128bits(key.data(), key.size());
  node.hash = {hash.low64, hash.high64};
  Pattern pattern(1);
  pattern.node = std::make_shared<const PatternNode>(std::move(node));
  return pattern;
}

// The rule is given the inputs and a channel.
template <typename Rule>
Pattern channelwise(std::vector<Pattern> inputs, std::string_view rule_key, const Rule& rule) {
  return formula(std::move(inputs), rule_key,
                 [rule](std::span<const Double3> in) { return Double3{rule(in, 0), rule(in, 1), rule(in, 2)}; });
}

template <typename Function>
std::string address_of(Function* function) {
  return fmt::to_string(reinterpret_cast<std::uintptr_t>(function));
}

}  // namespace

std::partial_ordering Pattern::operator<=>(const Pattern& other) const {
  if (factor != other.factor) return factor <=> other.factor;
  return hash_of(*this) <=> hash_of(other);
}

std::string Pattern::attribute() const { return node ? node->attribute : ""; }

Double3 Pattern::typical() const { return node ? times(factor, node->typical) : factor; }

Pattern image_pattern(const ImageLookup& lookup) {
  return pattern_of({.kind = PatternNode::Kind::image, .lookup = lookup});
}

Pattern checks(const std::array<float, 6>& uv_transform, const Pattern& first, const Pattern& second) {
  const Texture texture{.nearest = true, .uv_transform = uv_transform};
  return blend(first, second, pattern_of({.kind = PatternNode::Kind::checks, .lookup = {texture}}));
}

Pattern mesh_attribute(const std::string& name) {
  return pattern_of({.kind = PatternNode::Kind::attribute, .attribute = name});
}

Pattern formula(std::vector<Pattern> inputs, Double3 (*rule)(std::span<const Double3>)) {
  return formula(std::move(inputs), address_of(rule), rule);
}

Pattern formula(std::vector<Pattern> inputs, std::string_view rule_key, PatternNode::Rule rule) {
  PatternNode node;
  std::vector<Double3> values;
  for (const Pattern& input : inputs) {
    values.push_back(input.typical());
    if (input.node) node.depth = std::max(node.depth, input.node->depth + 1);
    if (node.attribute.empty()) node.attribute = input.attribute();
  }
  node.typical = rule(values);
  if (node.depth == 1) return node.typical;
  pattern_limit.check(node.depth);
  node.inputs = std::move(inputs);
  node.rule = std::move(rule);
  return pattern_of(std::move(node), rule_key);
}

Pattern per_channel(const Pattern& input, double (*rule)(double)) {
  return channelwise({input}, address_of(rule), [rule](auto in, int i) { return rule(in[0][i]); });
}

Pattern operator*(const Pattern& a, const Pattern& b) {
  if (a.node && b.node) return channelwise({a, b}, "product", [](auto in, int i) { return in[0][i] * in[1][i]; });
  Pattern product = times(a.factor, b.factor);
  if (!product.is(0)) product.node = a.node ? a.node : b.node;
  return product;
}

Pattern operator+(const Pattern& a, const Pattern& b) {
  if (a.is(0) || b.is(0)) return a.is(0) ? b : a;
  return channelwise({a, b}, "sum", [](auto in, int i) { return in[0][i] + in[1][i]; });
}

Pattern complement(const Pattern& a) {
  return per_channel(a, [](double value) { return 1 - value; });
}

Pattern blend(const Pattern& a, const Pattern& b, const Pattern& amount) {
  if (a == b || amount.is(0)) return a;
  if (amount.is(1)) return b;
  return channelwise({a, b, amount}, "blend", [](auto in, int i) { return std::lerp(in[0][i], in[1][i], in[2][i]); });
}

Pattern share_of_second(const Pattern& a, const Pattern& b) {
  if (b.is(0) || a.is(0)) return b.is(0) ? 0 : 1;
  return channelwise({a, b}, "share",
                     [](auto in, int i) { return in[1][i] > 0 ? in[1][i] / (in[0][i] + in[1][i]) : 0; });
}

}  // namespace warpath::import
