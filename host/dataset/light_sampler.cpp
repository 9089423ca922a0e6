#include "host/dataset/light_sampler.h"

#include <fmt/ranges.h>
#include <tbb/parallel_for_each.h>

#include "host/dataset/presets.h"
#include "host/dataset/random.h"
#include "host/dataset/world_axes.h"
#include "host/import/diagnose.h"
#include "host/scene/scene_hash.h"
#include "host/scene/staging/sky.h"
#include "host/scene/validate.h"
#include "host/system/files.h"
#include "host/system/require.h"

namespace warpath::dataset {
namespace {

namespace fs = std::filesystem;

// Collections keep 8-bit previews beside their maps, so those count only where there is no other.
std::vector<fs::path> find_maps(const fs::path& folder) {
  std::vector<fs::path> maps;
  std::vector<fs::path> pictures;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (!entry.is_regular_file() || entry.path().filename().string().starts_with('.')) continue;
    const std::string extension = lowercase_extension(entry.path());
    if (import::is_one_of(extension, {".exr", ".hdr", ".pfm"})) maps.push_back(entry.path());
    if (import::is_one_of(extension, {".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"}))
      pictures.push_back(entry.path());
  }
  if (maps.empty()) maps = std::move(pictures);
  require(!maps.empty(),
          fmt::format("`Lighting::sky_map/sky_radiance` {}: the folder holds no sky map", folder.string()));
  std::ranges::sort(maps);
  return maps;
}

}  // namespace

LightSampler::LightSampler(const DatasetRequest& request) : request_(request), lighting_(request.lighting) {
  Staging staging = request.staging;
  if (staging.sky_file && fs::is_directory(*staging.sky_file)) {
    maps_ = find_maps(*staging.sky_file);
  } else {
    if (!sky_is_given(staging, lighting_)) staging.sky_preset = SkyPreset::neutral;
    std::vector<std::string> notes;
    choose_sky(staging, {}, lighting_, notes);
  }
  validate(lighting_);
}

void LightSampler::check_maps() const {
  tbb::parallel_for_each(maps_, [](const fs::path& map) { validate(Lighting{.sky_map = load_bitmap(map)}); });
}

Lighting LightSampler::sky(AssetResult& result) const {
  Lighting lighting = lighting_;
  Random random(result.seed, Draw::sky);
  const double rotation = random.uniform({0, 360});
  if (request_.random_sky_rotation || !maps_.empty()) lighting.sky_rotation += static_cast<float>(rotation);
  result.sky_rotation = lighting.sky_rotation;
  if (maps_.empty()) return lighting;
  const fs::path& map = maps_[static_cast<std::size_t>(random.uniform() * static_cast<double>(maps_.size()))];
  result.sky = map.lexically_relative(*request_.staging.sky_file);
  lighting.sky_map = load_bitmap(map);
  return lighting;
}

std::vector<Light> LightSampler::lights(std::uint64_t seed) const {
  std::vector<Light> lights = request_.staging.lights;
  for (Light& light : request_.z_up_world ? std::span(lights) : std::span<Light>()) {
    for (Float3* vector : {&light.position, &light.direction, &light.up}) *vector = to_y_up(*vector);
    light.offset = to_y_up(light.offset);
  }
  if (request_.random_top_light) lights.push_back(draw_top_light(seed));
  return lights;
}

std::string LightSampler::describe_sky() const {
  std::string listing;
  for (const fs::path& map : maps_)
    listing += fmt::format("{} {}\n", map.lexically_relative(*request_.staging.sky_file).string(), fs::file_size(map));
  if (!maps_.empty()) return fmt::format("{} maps {:.16}", maps_.size(), sha256(listing));
  return lighting_.sky_map ? "map " + hash_of(*lighting_.sky_map)
                           : fmt::format("{}", fmt::join(lighting_.sky_radiance, ","));
}

}  // namespace warpath::dataset
