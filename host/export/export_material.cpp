#include "host/export/export_material.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include <fmt/format.h>

#include "host/export/media.h"
#include "host/image/srgb.h"
#include "host/import/textures/bake.h"
#include "host/scene/coating.h"
#include "megakernel/shade/microfacet.h"

namespace warpath::exporting {
namespace {

constexpr Float3 ones{1, 1, 1};

Float3 grey(float value) { return {value, value, value}; }
bool any_above_zero(const Float3& color) { return std::ranges::max(color) > 0; }

Float3 reflectance(const Float3& factor, const Float4& texel) {
  const auto channel = [&](int i) { return saturate(saturate(factor[i]) * texel[i]); };
  return {channel(0), channel(1), channel(2)};
}

// pbrt would do this itself with a Lanczos filter, and clamp the result at zero, which moves a mask's cut. A small
// image is enlarged further, so that the result stays close to its own interpolation.
RgbImage resample_to_powers_of_two(const RgbImage& image, Wrap wrap, bool nearest) {
  const auto enlarged = [](std::uint32_t side) {
    return std::has_single_bit(side) ? side : std::bit_ceil(std::max(side, std::min(64 * side, 1024U)));
  };
  struct Taps {
    std::size_t first, second;
    float weight;  // of the second
  };
  const auto taps = [&](std::uint32_t index, int side) -> Taps {
    const double position = (index + 0.5) * side / enlarged(side) - 0.5;
    const auto left = static_cast<int>(std::floor(position));
    const auto inside = [&](int i) -> std::size_t {
      return wrap == Wrap::repeat ? (i + side) % side : std::clamp(i, 0, side - 1);
    };
    const auto weight = static_cast<float>(position - left);
    return {inside(left), inside(left + 1), nearest ? std::round(weight) : weight};
  };
  return {enlarged(image.width), enlarged(image.height), [&](std::uint32_t x, std::uint32_t y) {
            const Taps columns = taps(x, static_cast<int>(image.width));
            const Taps rows = taps(y, static_cast<int>(image.height));
            const auto channel = [&](int i) {
              const auto in_row = [&](std::size_t row) {
                const Float3* texels = &image.texels[row * image.width];
                return std::lerp(texels[columns.first][i], texels[columns.second][i], columns.weight);
              };
              return std::lerp(in_row(rows.first), in_row(rows.second), rows.weight);
            };
            return Float3{channel(0), channel(1), channel(2)};
          }};
}

struct ConductorFit {
  double eta = 1, k = 0, error = HUGE_VAL;
};

// Walks along the indices that reflect `head_on`.
ConductorFit fit_conductor(double head_on, double at_edge) {
  constexpr int steps = 1024;
  const double widest = (1 + std::sqrt(head_on)) / (1 - std::sqrt(head_on));
  ConductorFit best;
  for (int step = -steps; step <= steps; ++step) {
    const double eta = std::pow(widest, static_cast<double>(step) / steps);
    const double k = std::sqrt(std::max((head_on * std::pow(eta + 1, 2) - std::pow(eta - 1, 2)) / (1 - head_on), 0.0));
    const double error = std::abs(fresnel_reflectance(edge_cosine, eta, k) - at_edge);
    if (error < best.error) best = {eta, k, error};
  }
  return best;
}

}  // namespace

ExportMaterial::ExportMaterial(const Scene& scene, const MaterialVariant& variant, ExportFolder& folder)
    : scene_(scene), source_(scene.materials[variant.material]), variant_(variant), folder_(folder) {}

std::string ExportMaterial::id() const {
  return fmt::format("material-{}-{}{}{}", variant_.material, slug(source_.name),
                     variant_.vertex_colors ? "-vertex-colors" : "", variant_.mirrored ? "-mirrored" : "");
}

std::string ExportMaterial::name() const {
  return source_.name.empty() ? fmt::format("material {}", variant_.material) : source_.name;
}

ExportMaterial::Kind ExportMaterial::kind() const {
  if (source_.unlit || source_.null_surface) return Kind::lambert;
  if (layered()) return Kind::general;
  if (source_.metallic >= 1 && !source_.metallic_roughness_texture) return Kind::metal;
  if (source_.metallic > 0) return Kind::general;
  if (!transmits()) return source_.specular <= 0 || index_matched() ? Kind::lambert : Kind::general;
  if (source_.transmission < 1 || source_.transmission_texture) return Kind::general;
  return source_.solid ? Kind::solid_glass : Kind::thin_glass;
}

bool ExportMaterial::index_matched() const { return std::abs(source_.ior - 1) < 1e-3F; }

bool ExportMaterial::smooth() const {
  return Ggx<ExactMath>::of(source_.roughness).smooth() || (index_matched() && source_.metallic <= 0);
}

bool ExportMaterial::white() const {
  return source_.base_color == ones && !source_.base_color_texture && !variant_.vertex_colors;
}

bool ExportMaterial::layered() const {
  return source_.clearcoat > 0 || any_above_zero(source_.sheen_color) || source_.anisotropy > 0;
}

bool ExportMaterial::has_plain_fresnel() const {
  return index_matched() || (source_.specular >= 1 && source_.specular_color == ones && source_.ior > 0 &&
                             !source_.specular_texture && !source_.specular_color_texture);
}

bool ExportMaterial::has_normal_map() const { return source_.normal_texture && !source_.unlit; }
bool ExportMaterial::emits() const {
  return !source_.null_surface && any_above_zero(source_.unlit ? source_.base_color : source_.emission);
}
float ExportMaterial::ior() const { return index_matched() ? 1 : source_.ior > 0 ? source_.ior : 1.5F; }

std::optional<Float3> ExportMaterial::absorption() const {
  if (!transmits() || !source_.solid) return std::nullopt;
  Float3 rates{};
  std::ranges::transform(source_.attenuation_color, rates.begin(), [&](float color) {
    return std::log(1 / clamp(color, 1e-6F, 1.0F)) / max(source_.attenuation_distance, 1e-20F);
  });
  return any_above_zero(rates) ? std::optional(rates) : std::nullopt;
}

std::string ExportMaterial::inside() const {
  return medium_id(scene_, source_.media.value_or(MediumInterface{}).inside);
}

std::string ExportMaterial::outside() const {
  return medium_id(scene_, source_.media.value_or(MediumInterface{}).outside);
}

const Medium* ExportMaterial::subsurface() const {
  if (!source_.media || !source_.media->inside || source_.null_surface || source_.diffuse_transmission < 1)
    return nullptr;
  const Medium& medium = scene_.media[*source_.media->inside];
  return medium.subsurface && !medium.box ? &medium : nullptr;
}

std::optional<std::array<Float3, 2>> ExportMaterial::conductor() const {
  if (!has_edge_tint()) return std::nullopt;
  if (source_.base_color_texture || variant_.vertex_colors) {
    warn("a metal's edge tint is left out");
    return std::nullopt;
  }
  std::array<Float3, 2> indices{};
  for (std::size_t i = 0; i < 3; ++i) {
    const double head_on = std::clamp<double>(source_.base_color[i], 1e-4, 0.9999);
    const ConductorFit fit = fit_conductor(head_on, schlick_at_edge(head_on) * source_.edge_tint[i]);
    if (fit.error > 0.02) warn("no conductor has this edge tint, so it gets the nearest");
    indices[0][i] = static_cast<float>(fit.eta);
    indices[1][i] = static_cast<float>(fit.k);
  }
  return indices;
}

const Texture* ExportMaterial::primary_texture() const {
  for (const auto* slot : {&source_.base_color_texture, &source_.emission_texture, &source_.normal_texture,
                           &source_.metallic_roughness_texture, &source_.transmission_texture}) {
    if (*slot) return &**slot;
  }
  return nullptr;
}

bool ExportMaterial::shares_primary_coordinates(const Texture& texture) const {
  return texture.uv_set == primary_texture()->uv_set && texture.uv_transform == primary_texture()->uv_transform;
}

Value ExportMaterial::bake(const std::optional<Texture>& texture, Encoding encoding,
                           const std::function<Float3(Float4)>& rule, Use use) const {
  if (!texture) return {rule({1, 1, 1, 1})};
  const Bitmap& bitmap = scene_.bitmaps[texture->bitmap];
  const bool decode = encoding == Encoding::srgb && !std::holds_alternative<std::vector<float>>(bitmap.texels);
  const RgbImage image(bitmap.width, bitmap.height, [&](std::uint32_t x, std::uint32_t y) {
    Float4 texel = import::texel_at(bitmap, x, y);
    if (decode) std::transform(texel.begin(), texel.begin() + 3, texel.begin(), linear_of_srgb<float>);
    return rule(texel);
  });
  // Neither peer takes a constant for a normal map.
  const auto constant = [&](const Float3& value) -> Value {
    if (use != Use::normal_map) return {value};
    return {value, folder_.add_texture(RgbImage(2, 2, [&](std::uint32_t, std::uint32_t) { return value; }))};
  };
  if (std::ranges::adjacent_find(image.texels, std::not_equal_to()) == image.texels.end()) {
    return constant(image.texels.front());
  }
  if (!shares_primary_coordinates(*texture)) {
    warn("a texture with other coordinates than its material's first is replaced by its mean");
    return constant(image.mean());
  }
  Wrap wrap = texture->wrap_u;
  if (texture->wrap_v != wrap) {
    warn("a texture with two wrap modes gets the same one on both axes");
    if (wrap == Wrap::clamp) wrap = texture->wrap_v;
  }
  if (folder_.peer() == Peer::pbrt && use == Use::parameter && !std::has_single_bit(image.texels.size())) {
    warn("a texture whose sides are not powers of two is resampled for pbrt");
    const RgbImage resampled = resample_to_powers_of_two(image, wrap, texture->nearest);
    return {image.mean(), folder_.add_texture(resampled), wrap, texture->nearest};
  }
  return {image.mean(), folder_.add_texture(image), wrap, texture->nearest};
}

Value ExportMaterial::color() const {
  if (source_.unlit) return {};
  return bake(source_.base_color_texture, Encoding::srgb,
              [&](Float4 texel) { return reflectance(source_.base_color, texel); });
}

Value ExportMaterial::coated_color() const {
  const Coating coating(ior(), alpha().constant[0]);
  return bake(source_.base_color_texture, Encoding::srgb, [&](Float4 texel) {
    Float3 color = reflectance(source_.base_color, texel);
    for (float& channel : color) channel = saturate(static_cast<float>(coating.reflectance(channel)));
    return color;
  });
}

Value ExportMaterial::tint() const {
  return bake(source_.base_color_texture, Encoding::srgb, [&](Float4 texel) {
    const Float3 color = reflectance(source_.base_color, texel);
    return Float3{std::sqrt(color[0]), std::sqrt(color[1]), std::sqrt(color[2])};
  });
}

Value ExportMaterial::roughness() const {
  return bake(source_.metallic_roughness_texture, Encoding::linear,
              [&](Float4 texel) { return grey(saturate(source_.roughness * texel[1])); });
}

Value ExportMaterial::alpha() const {
  if (smooth()) return {};
  return bake(source_.metallic_roughness_texture, Encoding::linear,
              [&](Float4 texel) { return grey(Ggx<ExactMath>::of(saturate(source_.roughness * texel[1])).alpha_y); });
}

Value ExportMaterial::metallic() const {
  return bake(source_.metallic_roughness_texture, Encoding::linear,
              [&](Float4 texel) { return grey(saturate(source_.metallic * texel[2])); });
}

Value ExportMaterial::transmission() const {
  if (!transmits()) return {};
  return bake(source_.transmission_texture, Encoding::linear,
              [&](Float4 texel) { return grey(saturate(source_.transmission * texel[0])); });
}

Value ExportMaterial::emission(float scale) const {
  const Float3& factor = source_.unlit ? source_.base_color : source_.emission;
  return bake(
      source_.unlit ? source_.base_color_texture : source_.emission_texture, Encoding::srgb,
      [&](Float4 texel) {
        const auto channel = [&](int i) { return max(factor[i], 0.0F) * texel[i] * scale; };
        return Float3{channel(0), channel(1), channel(2)};
      },
      Use::emission);
}

Value ExportMaterial::normal() const {
  const float across = source_.normal_scale;
  const float up = variant_.mirrored ? -across : across;
  // Scaling the whole vector keeps its direction, and keeps the texels within [0, 1] under any scale.
  const float half = 0.5F / max(std::abs(across), 1.0F);
  return bake(
      source_.normal_texture, Encoding::linear,
      [&](Float4 texel) {
        return Float3{0.5F + half * across * (2 * texel[0] - 1), 0.5F + half * up * (2 * texel[1] - 1),
                      0.5F + half * max(2 * texel[2] - 1, 1e-3F)};
      },
      Use::normal_map);
}

Value ExportMaterial::opacity() const {
  if (!has_opacity()) return {ones};
  // A mask is cut after filtering. Both peers clamp an opacity after filtering, so a steep ramp makes the same cut.
  constexpr float steepness = 4096;
  Value value = bake(source_.base_color_texture, Encoding::linear, [&](Float4 texel) {
    const float alpha = source_.alpha * texel[3];
    return grey(source_.alpha_mode == AlphaMode::mask ? 1 + (alpha - source_.alpha_cutoff) * steepness : alpha);
  });
  value.constant = grey(saturate(value.constant[0]));
  return value;
}

}  // namespace warpath::exporting
