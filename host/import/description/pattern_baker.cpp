#include "host/import/description/pattern_baker.h"

#include <algorithm>
#include <cmath>

#include "host/image/srgb.h"
#include "host/import/description/spectra.h"
#include "host/import/limits.h"
#include "host/scene/transform.h"

namespace warpath::import {
namespace {

using Kind = PatternNode::Kind;

// Sizes of a baked image: the least in which checks keep their edges beside a smooth image, and the most for parts
// with different transforms.
constexpr double least_mixed_side = 256;
constexpr double most_mixed_side = 4096;

std::uint32_t wrapped(double index, std::uint32_t size, Wrap wrap) {
  if (index >= 0 && index < size) return static_cast<std::uint32_t>(index);
  if (!(std::abs(index) < 1e15)) return 0;
  if (wrap == Wrap::clamp) return index < 0 ? 0 : size - 1;
  const std::int64_t period = wrap == Wrap::mirror ? 2 * std::int64_t{size} : size;
  const std::int64_t place = (static_cast<std::int64_t>(index) % period + period) % period;
  return place < size ? place : period - 1 - place;
}

Float4 decoded_texel(const Bitmap& bitmap, const ImageLookup& lookup, std::uint32_t x, std::uint32_t y) {
  Float4 texel = texel_at(bitmap, x, y);
  if (depth_of(bitmap) == Depth::floating || (!lookup.is_srgb && lookup.gamma == 1)) return texel;
  for (float& channel : std::span(texel).first<3>()) {
    channel = lookup.is_srgb ? linear_of_srgb(channel) : std::pow(channel, static_cast<float>(lookup.gamma));
  }
  return texel;
}

Double3 filtered(const Bitmap& bitmap, const ImageLookup& lookup, bool from_alpha, double x, double y) {
  const Texture& texture = lookup.texture;
  // A bake reads most images at their texels' centres, where rounding must not bring in the neighbours.
  const auto snapped = [&](double at) {
    return texture.nearest || std::abs(at - std::round(at)) < 1e-6 ? std::floor(at + 0.5) : at;
  };
  x = snapped(x);
  y = snapped(y);
  Double3 sum{};
  for (const double row : {std::floor(y), std::floor(y) + 1}) {
    for (const double column : {std::floor(x), std::floor(x) + 1}) {
      const double weight = (1 - std::abs(x - column)) * (1 - std::abs(y - row));
      if (!(weight > 0)) continue;
      const Float4 texel = decoded_texel(bitmap, lookup, wrapped(column, bitmap.width, texture.wrap_u),
                                         wrapped(row, bitmap.height, texture.wrap_v));
      sum = sum + (from_alpha ? Double3{texel[3], texel[3], texel[3]} : widen(texel)) * weight;
    }
  }
  if (lookup.channels == ImageLookup::Channels::rgb) return sum;
  const bool is_mean = lookup.channels == ImageLookup::Channels::alpha_or_mean || sum == Pattern(sum[0]).factor;
  return Pattern(is_mean ? (sum[0] + sum[1] + sum[2]) / 3 : luminance(sum)).factor;
}

// NaN becomes 0.
float in_unit_range(double value) { return value > 0 ? static_cast<float>(std::min(value, 1.0)) : 0; }

Float3 in_unit_range(const Double3& color) {
  return {in_unit_range(color[0]), in_unit_range(color[1]), in_unit_range(color[2])};
}

Pattern without_factor(Pattern pattern) {
  pattern.factor = {1, 1, 1};
  return pattern;
}

}  // namespace

Double3 read_image(const Bitmap& bitmap, const ImageLookup& lookup, double x, double y) {
  return filtered(bitmap, lookup, false, x, y);
}

// Two patterns as a list of steps in which each node stands once, and the grid of texels that suits them.
class PatternBaker::Program {
 public:
  Program(PatternBaker& baker, const Pattern& first, const Pattern& second)
      : bitmaps_(baker.bitmaps_), results_{add(baker, first), add(baker, second)} {
    choose_grid();
  }

  // Both patterns at the centre of a texel of the grid, which may lie outside it.
  std::array<Double3, 2> at(double x, double y) const {
    thread_local std::vector<Double3> values;
    thread_local std::vector<Double3> inputs;
    values.resize(steps_.size());
    const auto value_of = [&](const Input& input) {
      return input.step ? times(input.factor, values[*input.step]) : input.factor;
    };
    for (std::size_t i = 0; i < steps_.size(); ++i) {
      const Step& step = steps_[i];
      inputs.resize(step.inputs.size());
      std::ranges::transform(step.inputs, inputs.begin(), value_of);
      values[i] = inputs.empty() ? leaf_at(step, (x + 0.5) / width, (y + 0.5) / height) : step.node->rule(inputs);
    }
    return {value_of(results_[0]), value_of(results_[1])};
  }

  template <typename Visit>
  void for_each_texel(const Visit& visit) const {
    for (std::uint32_t y = 0; y < height; ++y) {
      for (std::uint32_t x = 0; x < width; ++x) visit(x, y);
    }
  }

  std::optional<Texture> texture;  // absent if nothing varies with the coordinates
  std::uint32_t width = 1;
  std::uint32_t height = 1;
  Depth depth = Depth::sixteen;
  std::string name = "checks";
  Double3 attribute{1, 1, 1};

 private:
  struct Input {
    Double3 factor;
    std::optional<std::size_t> step;
  };

  struct Step {
    const PatternNode* node;
    std::vector<Input> inputs;
    bool from_alpha;
  };

  Input add(PatternBaker& baker, const Pattern& pattern) {
    const PatternNode* node = pattern.node.get();
    if (node == nullptr) return {pattern.factor};
    if (!indices_.contains(node)) {
      Step step{node, {}, node->kind == Kind::image && baker.uses_alpha(node->lookup)};
      for (const Pattern& input : node->inputs) step.inputs.push_back(add(baker, input));
      indices_[node] = steps_.size();
      steps_.push_back(std::move(step));
      pattern_limit.check(steps_.size());
    }
    return {pattern.factor, indices_[node]};
  }

  void choose_grid() {
    std::vector<const PatternNode*> leaves;
    for (const Step& step : steps_) {
      if (step.node->kind == Kind::image || step.node->kind == Kind::checks) leaves.push_back(step.node);
    }
    if (leaves.empty()) return;
    texture = leaves[0]->lookup.texture;
    bool has_edges = false;
    for (const PatternNode* leaf : leaves) {
      const Texture& own = leaf->lookup.texture;
      shares_transform_ = shares_transform_ && own.uv_transform == texture->uv_transform;
      texture->nearest = texture->nearest && own.nearest;
      has_edges = has_edges || own.nearest;
    }
    if (!shares_transform_) texture = Texture{};
    const double least = has_edges && !texture->nearest ? least_mixed_side : 1;
    std::array<double, 2> size{least, least};
    double most_texels = most_mixed_side * most_mixed_side;
    for (const PatternNode* leaf : leaves) {
      const Bitmap* image = leaf->kind == Kind::image ? &bitmaps_[leaf->lookup.texture.bitmap] : nullptr;
      const std::array<double, 2> own{image != nullptr ? image->width : 2.0, image != nullptr ? image->height : 2.0};
      const std::array<float, 6>& map = leaf->lookup.texture.uv_transform;
      for (std::size_t axis = 0; axis < 2; ++axis) {
        const double crossed = own[0] * std::abs(map[axis]) + own[1] * std::abs(map[3 + axis]);
        const double wanted = crossed * (leaf->lookup.texture.nearest ? 8 : 1);
        size[axis] = std::max(size[axis], shares_transform_ ? own[axis] : std::min(most_mixed_side, wanted));
      }
      if (image == nullptr) continue;
      most_texels = std::max(most_texels, own[0] * own[1]);
      name = image->name;
      if (is_eight_bit(*image)) depth = Depth::eight;
    }
    // A wide image and a tall one would span far more texels than both have.
    const double shrink = std::min(std::sqrt(most_texels / (size[0] * size[1])), 1.0);
    width = static_cast<std::uint32_t>(std::ceil(size[0] * shrink));
    height = static_cast<std::uint32_t>(std::ceil(size[1] * shrink));
  }

  Double3 leaf_at(const Step& step, double u, double v) const {
    const PatternNode& leaf = *step.node;
    if (leaf.kind == Kind::attribute) return attribute;
    if (!shares_transform_) {
      const std::array<float, 6>& map = leaf.lookup.texture.uv_transform;
      std::tie(u, v) = std::pair(map[0] * u + map[1] * v + map[2], map[3] * u + map[4] * v + map[5]);
    }
    if (leaf.kind == Kind::checks) return Pattern((u - std::floor(u) > 0.5) != (v - std::floor(v) > 0.5)).factor;
    const Bitmap& bitmap = bitmaps_[leaf.lookup.texture.bitmap];
    return filtered(bitmap, leaf.lookup, step.from_alpha, u * bitmap.width - 0.5, v * bitmap.height - 0.5);
  }

  const std::vector<Bitmap>& bitmaps_;
  std::vector<Step> steps_;
  std::map<const PatternNode*, std::size_t> indices_;
  std::array<Input, 2> results_;
  bool shares_transform_ = true;
};

const Baked& PatternBaker::once(Use use, const Pattern& first, const Pattern& second,
                                const std::function<Baked(const Program&)>& make) {
  const std::tuple key(use, first, second);
  const auto known = made_.find(key);
  return known != made_.end() ? known->second : made_[key] = make(Program(*this, first, second));
}

std::optional<Texture> PatternBaker::add(const Program& program, Depth depth, const TexelRule& rule) {
  texel_limit.check(texels_ += std::uint64_t{program.width} * program.height);
  Texture texture = program.texture.value_or(Texture{});
  texture.bitmap = bitmaps_.size();
  bitmaps_.push_back(bake(program.name + " (baked)", program.width, program.height, depth, rule));
  return texture;
}

std::optional<Texture> PatternBaker::plain_image(const Pattern& pattern, bool is_srgb) const {
  if (!pattern.node || pattern.node->kind != Kind::image) return std::nullopt;
  const ImageLookup& lookup = pattern.node->lookup;
  const bool is_encoded_so =
      depth_of(bitmaps_[lookup.texture.bitmap]) == Depth::floating || (lookup.is_srgb == is_srgb && lookup.gamma == 1);
  return is_encoded_so && lookup.channels == ImageLookup::Channels::rgb ? std::optional(lookup.texture) : std::nullopt;
}

bool PatternBaker::uses_alpha(const ImageLookup& lookup) {
  if (lookup.channels != ImageLookup::Channels::alpha_or_mean) return false;
  const auto [entry, added] = has_alpha_.try_emplace(lookup.texture.bitmap);
  if (added) entry->second = has_alpha(bitmaps_[lookup.texture.bitmap]);
  return entry->second;
}

Baked PatternBaker::color(const Pattern& color, const Pattern& opacity) {
  if (color.is_constant() && opacity.is_constant()) return {in_unit_range(color.factor)};
  // A constant opacity below 1 would be multiplied by the image's own alpha.
  if (const auto image = plain_image(color, true); image && opacity.is(1) && std::ranges::max(color.factor) <= 1) {
    return {in_unit_range(color.factor), image};
  }
  return once(Use::color, color, opacity.is_constant() ? 1 : opacity, [&](const Program& program) -> Baked {
    if (!program.texture && opacity.is_constant()) return {in_unit_range(program.at(0, 0)[0])};
    double low = 0;
    double high = 1;
    if (!opacity.is_constant()) {
      program.for_each_texel([&](double x, double y) {
        const double value = program.at(x, y)[1][0];
        low = std::min(low, value);
        high = std::max(high, value);
      });
    }
    // Both programs clamp an opacity after filtering, so one that runs far beyond 0 and 1 makes a sharp cut.
    const bool is_cut = high - low > 16;
    if (!is_cut) std::tie(low, high) = std::pair(0, 1);
    Baked baked{color.is_constant() ? in_unit_range(color.factor) : Float3{1, 1, 1}};
    baked.texture = add(program, program.depth, [&](double x, double y) {
      const auto [rgb, cover] = program.at(x, y);
      const auto [red, green, blue] = color.is_constant() ? Float3{1, 1, 1} : in_unit_range(rgb);
      return Float4{srgb_of_linear(red), srgb_of_linear(green), srgb_of_linear(blue),
                    in_unit_range((cover[0] - low) / (high - low))};
    });
    if (is_cut) baked.alpha_cutoff = in_unit_range((0.5 - low) / (high - low));
    return baked;
  });
}

Baked PatternBaker::radiance(const Pattern& radiance) {
  Baked baked{narrow(radiance.factor), plain_image(radiance, true)};
  if (radiance.is_constant() || baked.texture) return baked;
  baked.texture = once(Use::radiance, without_factor(radiance), 0, [&](const Program& program) {
                    return Baked{.texture = add(program, Depth::floating, [&](double x, double y) {
                                   const auto [red, green, blue] = narrow(program.at(x, y)[0]);
                                   return Float4{red, green, blue, 1};
                                 })};
                  }).texture;
  return baked;
}

Baked PatternBaker::number(const Pattern& number) {
  if (number.is_constant()) return {in_unit_range(number.factor)};
  return once(Use::number, number, 0, [&](const Program& program) {
    return Baked{.texture = add(program, program.depth, [&](double x, double y) {
                   const float value = in_unit_range(program.at(x, y)[0][0]);
                   return Float4{value, value, value, value};
                 })};
  });
}

Baked PatternBaker::roughness_and_metallic(const Pattern& roughness, const Pattern& metallic) {
  const auto factor = [](const Pattern& each) { return each.is_constant() ? in_unit_range(each.factor[0]) : 1; };
  const auto varying = [](const Pattern& each) { return each.is_constant() ? 1 : each; };
  Baked baked{{1, factor(roughness), factor(metallic)}};
  if (roughness.is_constant() && metallic.is_constant()) return baked;
  const auto make = [&](const Program& program) {
    return Baked{.texture = add(program, program.depth, [&](double x, double y) {
                   const auto [rough, metal] = program.at(x, y);
                   return Float4{1, in_unit_range(rough[0]), in_unit_range(metal[0]), 1};
                 })};
  };
  baked.texture = once(Use::roughness_and_metallic, varying(roughness), varying(metallic), make).texture;
  return baked;
}

bool PatternBaker::apply_to_vertices(const Pattern& color, std::span<Float4> values) {
  Program program(*this, color, 0);
  if (program.texture) return false;
  for (Float4& value : values) {
    program.attribute = widen(value);
    std::ranges::copy(in_unit_range(program.at(0, 0)[0]), value.begin());
  }
  return true;
}

Baked PatternBaker::vectors(const Pattern& encoded) {
  if (const auto image = plain_image(encoded, false); image && encoded == without_factor(encoded)) {
    return {.texture = image};
  }
  return once(Use::vectors, encoded, 0, [&](const Program& program) {
    return Baked{.texture = add(program, Depth::sixteen, [&](double x, double y) {
                   const auto [red, green, blue] = in_unit_range(program.at(x, y)[0]);
                   return Float4{red, green, blue, 1};
                 })};
  });
}

Baked PatternBaker::normals_of_heights(const Pattern& heights, double stretch) {
  Baked baked = once(Use::heights, without_factor(heights), stretch, [&](const Program& program) -> Baked {
    if (!program.texture) return {};
    // Towards the right and the top of the image, over a length of one unit of u.
    const std::array<float, 6>& map = program.texture->uv_transform;
    const auto slopes = [&](double x, double y) {
      const double across = (program.at(x + 1, y)[0][0] - program.at(x - 1, y)[0][0]) * program.width / 2;
      const double down = (program.at(x, y + 1)[0][0] - program.at(x, y - 1)[0][0]) * program.height / 2;
      return std::pair(across * map[0] + down * map[3], -(across * map[1] + down * map[4]) / stretch);
    };
    double steepest = 0;
    program.for_each_texel([&](double x, double y) {
      const auto [right, up] = slopes(x, y);
      steepest = std::max({steepest, std::abs(right), std::abs(up)});
    });
    if (steepest == 0) return {};
    // The renderer scales x and y before it normalises, so the texels hold slopes.
    return {narrow({steepest, steepest, steepest}), add(program, Depth::sixteen, [&](double x, double y) {
              const auto [right, up] = slopes(x, y);
              return Float4{in_unit_range(0.5 - 0.5 * right / steepest), in_unit_range(0.5 - 0.5 * up / steepest), 1,
                            1};
            })};
  });
  baked.factor = narrow(times(widen(baked.factor), heights.factor));
  return baked;
}

}  // namespace warpath::import
