// A colour or a number that varies over a surface: a constant, an image, checks, or a formula of other patterns.
//
// Material has one image and one factor in each slot, so formulas are kept until the images are decoded, and are then
// baked by pattern_baker.h. A number is repeated in all three channels. Coordinates start at an image's top left.
#pragma once

#include <compare>
#include <functional>
#include <memory>
#include <span>

#include <warpath/scene.h>

namespace warpath::import {

struct PatternNode;

// `factor` times the node's value, or `factor` alone. Patterns that are made alike are equal, so a material that a
// file repeats for each of its shapes is baked once.
struct Pattern {
  Pattern(double number = 0) : factor{number, number, number} {}
  Pattern(const Double3& color) : factor(color) {}

  bool is_constant() const { return node == nullptr; }
  bool is(double number) const { return *this == Pattern(number); }

  // The name of the first mesh attribute that it reads, or nothing.
  std::string attribute() const;

  // For what cannot vary: the value if every image were mid-grey.
  Double3 typical() const;

  std::partial_ordering operator<=>(const Pattern& other) const;
  bool operator==(const Pattern& other) const { return std::is_eq(*this <=> other); }

  // Friends, so that they do not hide those of Double3.
  friend Pattern operator*(const Pattern& a, const Pattern& b);
  friend Pattern operator+(const Pattern& a, const Pattern& b);

  Double3 factor;
  std::shared_ptr<const PatternNode> node;
};

struct ImageLookup {
  enum class Channels { rgb, luminance, alpha_or_mean };  // the last is alpha if the image has any

  Texture texture;
  Channels channels = Channels::rgb;
  bool is_srgb = true;  // these two concern integer texels; the exponent counts only without sRGB
  double gamma = 1;
};

struct PatternNode {
  enum class Kind { image, checks, attribute, formula };
  using Rule = std::function<Double3(std::span<const Double3> inputs)>;

  Kind kind = Kind::formula;
  ImageLookup lookup;  // checks use only its UV transform
  std::vector<Pattern> inputs;
  Rule rule;
  Double3 typical{0.5, 0.5, 0.5};
  std::uint32_t depth = 1;
  std::string attribute;
  std::array<std::uint64_t, 2> hash{};  // of all that decides its values
};

Pattern image_pattern(const ImageLookup& lookup);

// Two by two checks on the unit square of the transformed coordinates, with `first` at the top left.
Pattern checks(const std::array<float, 6>& uv_transform, const Pattern& first, const Pattern& second);

// Such as "vertex_color". It bakes as white, since the renderer multiplies the base colour by the vertices' colours.
Pattern mesh_attribute(const std::string& name);

// A constant if all inputs are.
Pattern formula(std::vector<Pattern> inputs, Double3 (*rule)(std::span<const Double3> inputs));

// For a rule that holds values. `rule_key` tells it apart from every rule that gives other results.
Pattern formula(std::vector<Pattern> inputs, std::string_view rule_key, PatternNode::Rule rule);

// The rule is applied to each channel.
Pattern per_channel(const Pattern& input, double (*rule)(double));

Pattern complement(const Pattern& a);

// `a` where the amount is 0, and `b` where it is 1.
Pattern blend(const Pattern& a, const Pattern& b, const Pattern& amount);

// b / (a + b), and 0 where both are.
Pattern share_of_second(const Pattern& a, const Pattern& b);

inline Double3 times(const Double3& a, const Double3& b) { return {a[0] * b[0], a[1] * b[1], a[2] * b[2]}; }

}  // namespace warpath::import
