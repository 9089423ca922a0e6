#include "host/scene/staging/sky_presets.h"

#include "bvh/math/policy.h"

namespace warpath {
namespace {

// Grey, darker below and behind, with a soft key light and a fill: under a constant sky, white and mirrors would have
// no shape. Checkpoints store a hash of its texels.
float neutral(Vec3 direction) {
  const auto lamp = [&](Vec3 toward, float cos_edge) {
    return saturate(2 * (dot(direction, normalize<ExactMath>(toward)) - cos_edge) / (1 - cos_edge));
  };
  const float dome = mix(0.12F, 0.6F, saturate(0.5F + 0.45F * direction.y + 0.3F * direction.z));
  return dome + 6 * lamp({-0.45F, 0.7F, 0.55F}, 0.93F) + 1.5F * lamp({0.85F, 0.3F, 0.4F}, 0.93F);
}

// A rectangle at a distance of 1, with a level top edge. It is 1 inside, and fades to 0 over its outer fifth.
float soft_box(Vec3 direction, Vec3 toward, float half_width, float half_height) {
  const Vec3 axis = normalize<ExactMath>(toward);
  const float depth = dot(direction, axis);
  if (depth <= 0) return 0;
  const Vec3 right = normalize<ExactMath>(Vec3{axis.z, 0, -axis.x});
  const auto inside = [&](Vec3 side, float half_size) {
    return saturate(5 * (1 - std::abs(dot(direction, side)) / (depth * half_size)));
  };
  return inside(right, half_width) * inside(cross(axis, right), half_height);
}

// A dim room with a key light, a fill, a box overhead, and two strips behind the model that outline it. None lies
// behind the model in the automatic view.
float studio(Vec3 direction) {
  // The walls vary with the azimuth, since automatic exposure shows an even backdrop as white.
  const float walls = 1 + 0.5F * direction.x * direction.z * (square(direction.x) - square(direction.z));
  const float room = walls * mix(0.12F, 0.26F, saturate(0.5F + 0.5F * direction.y));
  const float key = 7 * soft_box(direction, {-0.6F, 0.55F, 0.6F}, 0.42F, 0.32F);
  const float fill = 1.6F * soft_box(direction, {0.9F, 0.2F, 0.45F}, 0.35F, 0.5F);
  const float overhead = 3 * soft_box(direction, {0, 1, -0.15F}, 0.5F, 0.25F);
  const float strips = 8 * (soft_box(direction, {0.7F, 0.45F, -0.65F}, 0.08F, 0.4F) +
                            soft_box(direction, {-0.9F, 0.5F, -0.35F}, 0.08F, 0.4F));
  return room + key + fill + overhead + strips;
}

Bitmap tabulate(const char* name, std::uint32_t height, float (*radiance_of)(Vec3)) {
  const std::uint32_t width = 2 * height;
  const auto turns = [&](std::uint32_t index) {
    return (static_cast<float>(index) + 0.5F) / static_cast<float>(width);
  };
  std::vector<float> texels;
  for (std::uint32_t y = 0; y < height; ++y) {
    const Vec2 polar = ExactMath::on_circle(turns(y));
    for (std::uint32_t x = 0; x < width; ++x) {
      const Vec2 around = ExactMath::on_circle(turns(x));
      const float radiance = radiance_of({polar.y * around.y, polar.x, -polar.y * around.x});
      texels.insert(texels.end(), {radiance, radiance, radiance, 1});
    }
  }
  return {name, width, height, std::move(texels)};
}

}  // namespace

Bitmap make_sky(SkyPreset preset) {
  return preset == SkyPreset::studio ? tabulate("studio sky", 256, studio) : tabulate("neutral sky", 128, neutral);
}

}  // namespace warpath
