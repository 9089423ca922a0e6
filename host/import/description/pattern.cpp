#include "host/import/description/pattern.h"

#include <algorithm>
#include <cmath>

#include "host/import/limits.h"

namespace warpath::import {
namespace {

Pattern pattern_of(PatternNode node) {
  Pattern pattern(1);
  pattern.node = std::make_shared<const PatternNode>(std::move(node));
  return pattern;
}

// The rule is given the inputs and a channel.
template <typename Rule>
Pattern channelwise(std::vector<Pattern> inputs, const Rule& rule) {
  return formula(std::move(inputs),
                 [rule](std::span<const Double3> in) { return Double3{rule(in, 0), rule(in, 1), rule(in, 2)}; });
}

}  // namespace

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

Pattern formula(std::vector<Pattern> inputs, PatternNode::Rule rule) {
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
  return pattern_of(std::move(node));
}

Pattern per_channel(const Pattern& input, const std::function<double(double)>& rule) {
  return channelwise({input}, [rule](auto in, int i) { return rule(in[0][i]); });
}

Pattern operator*(const Pattern& a, const Pattern& b) {
  if (a.node && b.node) return channelwise({a, b}, [](auto in, int i) { return in[0][i] * in[1][i]; });
  Pattern product = times(a.factor, b.factor);
  if (!product.is(0)) product.node = a.node ? a.node : b.node;
  return product;
}

Pattern operator+(const Pattern& a, const Pattern& b) {
  if (a.is(0) || b.is(0)) return a.is(0) ? b : a;
  return channelwise({a, b}, [](auto in, int i) { return in[0][i] + in[1][i]; });
}

Pattern complement(const Pattern& a) {
  return per_channel(a, [](double value) { return 1 - value; });
}

Pattern blend(const Pattern& a, const Pattern& b, const Pattern& amount) {
  if (a == b || amount.is(0)) return a;
  if (amount.is(1)) return b;
  return channelwise({a, b, amount}, [](auto in, int i) { return std::lerp(in[0][i], in[1][i], in[2][i]); });
}

Pattern share_of_second(const Pattern& a, const Pattern& b) {
  if (b.is(0) || a.is(0)) return b.is(0) ? 0 : 1;
  return channelwise({a, b}, [](auto in, int i) { return in[1][i] > 0 ? in[1][i] / (in[0][i] + in[1][i]) : 0; });
}

}  // namespace warpath::import
