#include "host/import/description/description.h"

#include <numbers>

#include "host/scene/transform.h"

namespace warpath::import {
namespace {

// Each is read for every texel of the sum.
constexpr Limit sky_limit{16, "infinite lights", "join some of them"};

}  // namespace

void Description::add_sky(const Location& where, const SkyLayer& layer) {
  where.check(sky_limit, sky.size() + 1);
  if (!std::isnormal(determinant(layer.to_world))) where.fail("the sky's transform has no inverse; correct it");
  sky.emplace_back(layer).where = where;
}

void Description::set_filter(const Entity& filter, PixelFilter shape, double deviation, Sources& sources) {
  struct Known {
    PixelFilter filter;
    double deviation;
    const char* name;
  };
  // Blackman-Harris is all but a Gaussian, so it stands for a narrow one.
  const std::array<Known, 3> known{{{PixelFilter::box, std::sqrt(1.0 / 12), "box"},
                                    shape == PixelFilter::gaussian
                                        ? Known{PixelFilter::blackman_harris, 0.4155, "Blackman-Harris"}
                                        : Known{PixelFilter::tent, std::sqrt(1.0 / 6), "tent"},
                                    {PixelFilter::gaussian, 0.5, "Gaussian"}}};
  const Known nearest =
      std::ranges::min(known, {}, [&](const Known& each) { return std::abs(each.deviation - deviation); });
  settings.filter = nearest.filter;
  if (std::abs(deviation / nearest.deviation - 1) < 0.01) return;
  sources.warn(filter.where, fmt::format("a {} filter of this size is not supported, and becomes the {} filter",
                                         quote(filter.type), nearest.name));
}

void Description::set_filter_with_negative_lobes(const Entity& filter, Sources& sources) {
  settings.filter = PixelFilter::tent;
  filter.warn_of_type(sources, "becomes the tent filter");
}

void Description::set_lens(const Transform& to_world, double radius, double focus_distance) {
  const double aperture = radius * length(column(to_world, 0));
  const double distance = focus_distance * length(column(to_world, 2));
  if (!(aperture > 0 && aperture < max_coordinate && distance > 0)) return;
  settings.aperture = aperture;
  settings.focus_distance = std::min(distance, max_coordinate);
}

void Description::set_size(const Location& where, std::uint32_t width, std::uint32_t height) {
  where.check({Settings::max_pixels, "pixels", "make the film smaller"}, std::uint64_t{width} * height);
  settings.width = width;
  settings.height = height;
}

Light point_light(const Double3& position, const Double3& intensity) {
  Light light{.intensity = narrow(intensity)};
  set_position(light, position);
  return light;
}

Light directional_light(const Double3& direction, const Double3& irradiance) {
  return {.kind = Light::Kind::directional, .intensity = narrow(irradiance), .direction = narrow(unit(direction))};
}

Light spot_light(const Light& point, const Double3& direction, double inner, double outer, double falloff) {
  constexpr double own_falloff = 1.0 / 3;
  outer = std::min(outer, 90.0);
  const double cosine =
      std::lerp(std::cos(outer * degree), std::cos(std::min(inner, outer) * degree), (1 - falloff) / (1 - own_falloff));
  Light light = point;
  light.kind = Light::Kind::spot;
  light.direction = narrow(unit(direction));
  light.outer_cone = static_cast<float>(outer * degree);
  light.inner_cone = std::min(static_cast<float>(std::acos(std::min(cosine, 1.0))), light.outer_cone);
  return light;
}

void warn_of_spot(const Location& where, const Transform& to_world, double outer, Sources& sources) {
  if (outer > 90) sources.warn(where, "a spot light's cone ends at 90 degrees from its axis");
  const auto [least, most] =
      std::minmax({length(column(to_world, 0)), length(column(to_world, 1)), length(column(to_world, 2))});
  if (most > 1.001 * least) sources.warn(where, "a spot light's transform does not stretch its cone");
}

void set_media(Appearance& appearance, const MediumInterface& sides, const Location& where, Sources& sources) {
  if (!sides.inside && !sides.outside) return;
  if (appearance.opacity.is(0)) appearance = {.name = appearance.name, .is_null = true};
  if (!appearance.opacity.is(1)) sources.warn(where, "a ray that passes through a mask keeps its medium");
  appearance.inside = sides.inside;
  appearance.outside = sides.outside;
}

}  // namespace warpath::import
