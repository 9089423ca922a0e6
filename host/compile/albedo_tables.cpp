#include "host/compile/albedo_tables.h"

#include <map>
#include <mutex>

#include <tbb/collaborative_call_once.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include "megakernel/shade/albedo.h"
#include "megakernel/shade/glass_lobe.h"
#include "megakernel/shade/sampler.h"

namespace warpath {
namespace {

using Facets = Ggx<ExactMath>;

// The mean of `value` over a Hammersley set.
template <typename Value>
Vec2 integrate(std::uint32_t samples, const Value& value) {
  double x = 0;
  double y = 0;
  for (std::uint32_t i = 0; i < samples; ++i) {
    const float half_step = 0.5F / static_cast<float>(samples);
    const Vec2 one = value(Vec2{static_cast<float>(2 * i + 1) * half_step, unit_float(reverse_bits(i)) + half_step});
    x += one.x;
    y += one.y;
  }
  return {static_cast<float>(x / samples), static_cast<float>(y / samples)};
}

// `albedo` takes a roughness and the viewer. The means are those of the table as it is read, since the broad lobes
// are normalised by them.
template <typename Albedo>
AlbedoTable tabulate(float cos_azimuth, const Albedo& albedo) {
  AlbedoTable table{};
  const auto roughness = [](int row) { return static_cast<float>(row) / (AlbedoTable::roughnesses - 1); };
  // Isolated, because a thread that waits here may hold the lock of a static table.
  tbb::this_task_arena::isolate([&] {
    tbb::parallel_for(0, AlbedoTable::roughnesses, [&](int row) {
      for (int column = 0; column < AlbedoTable::cosines; ++column) {
        const float cosine = max(square(static_cast<float>(column) / (AlbedoTable::cosines - 1)), 1e-4F);
        const float sine = sqrtf(1 - square(cosine));
        const Vec3 out{sine * cos_azimuth, sine * sqrtf(1 - square(cos_azimuth)), cosine};
        table.entries[row][column] = {albedo(roughness(row), out)};
      }
    });
  });
  for (int row = 0; row < AlbedoTable::roughnesses; ++row) {
    table.entries[row][AlbedoTable::cosines] = {
        integrate(512, [&](Vec2 u) { return read_albedo<ExactMath>(table, roughness(row), sqrtf(u.x)); })};
  }
  return table;
}

// Of the light that the facets seen from `out` send along `in`, the share that gets away.
float escapes(const Facets& facets, Vec3 out, Vec3 in) { return facets.shadowing(out, in) / facets.masking(out); }

Vec2 gloss_albedo(const Facets& facets, Vec3 out, std::uint32_t samples) {
  return integrate(samples, [&](Vec2 u) {
    const Vec3 half = facets.visible_normal(out, u);
    const Vec3 in = reflect(out, half);
    const float weight = in.z > 0 ? escapes(facets, out, in) : 0;
    const float grazing = schlick_weight(dot(out, half));
    return Vec2{weight * (1 - grazing), weight * grazing};
  });
}

float lost_by_glass(const GlassLobe<ExactMath>& glass, const Facets& facets, Vec3 out, Vec3 half) {
  const Refraction refraction = Refraction::of<ExactMath>(dot(out, half), glass.eta);
  const float reflectance = glass.fresnel(refraction).x;
  const Vec3 reflected = reflect(out, half);
  const Vec3 refracted = refraction.direction<ExactMath>(out, half, glass.eta);
  return 1 - (reflected.z > 0 ? reflectance * escapes(facets, out, reflected) : 0) -
         (refracted.z < 0 ? (1 - reflectance) * escapes(facets, out, refracted) : 0);
}

Vec2 glass_losses(const GlassKind& glass, const Facets& facets, Vec3 out, std::uint32_t samples) {
  const GlassLobe<ExactMath> entering{1, glass.ior, splat(1), splat(glass.head_on), glass.grazing};
  const GlassLobe<ExactMath> leaving{1, 1 / glass.ior, splat(1), splat(glass.head_on), glass.grazing};
  const Vec2 lost = integrate(samples, [&](Vec2 u) {
    const Vec3 half = facets.visible_normal(out, u);
    return Vec2{lost_by_glass(entering, facets, out, half), lost_by_glass(leaving, facets, out, half)};
  });
  return {saturate(lost.x), saturate(lost.y)};
}

float plain_reflectance(float ior) { return square((ior - 1) / (ior + 1)); }

// The losses depend only weakly on KHR_materials_specular, so its two values are rounded.
struct GlassNode {
  static constexpr float specular_steps = 8;
  static constexpr float boost_steps = 32;

  int step;  // not negative
  int specular = static_cast<int>(specular_steps);
  int boost = 0;  // of the reflectance head on

  auto operator<=>(const GlassNode&) const = default;

  GlassKind kind() const {
    const double power = square(static_cast<float>(step) / table::steps_to_common_glass);
    const float ior = max(static_cast<float>(std::pow(1.5, power)), 1 + min_ior_contrast);
    const float grazing = static_cast<float>(specular) / specular_steps;
    return {ior, saturate(plain_reflectance(ior) * grazing + static_cast<float>(boost) / boost_steps), grazing};
  }
};

const AlbedoTable& node_table(const GlassNode& node) {
  struct Entry {
    tbb::collaborative_once_flag once;
    AlbedoTable table;
  };
  static std::mutex mutex;
  static std::map<GlassNode, Entry> entries;
  Entry& entry = [&]() -> Entry& {
    const std::scoped_lock lock(mutex);
    return entries[node];
  }();
  tbb::collaborative_call_once(entry.once, [&] {
    const GlassKind glass = node.kind();
    entry.table =
        tabulate(1, [&](float roughness, Vec3 out) { return glass_losses(glass, Facets::of(roughness), out, 512); });
  });
  return entry.table;
}

// Entering glass of one index is leaving glass of its reciprocal.
AlbedoTable interpolate_glass(float step, GlassNode node) {
  node.step = static_cast<int>(fabsf(step));
  const float fraction = fabsf(step) - static_cast<float>(node.step);
  AlbedoTable table = node_table(node);
  if (fraction > 0) ++node.step;
  const AlbedoTable& next = node_table(node);
  for (int row = 0; row < AlbedoTable::roughnesses; ++row) {
    for (int column = 0; column <= AlbedoTable::cosines; ++column) {
      const Vec2 lost = mix(table.entries[row][column], next.entries[row][column], fraction);
      table.entries[row][column] = {step < 0 ? Vec2{lost.y, lost.x} : lost};
    }
  }
  return table;
}

}  // namespace

const AlbedoTable& ggx_table() {
  static const AlbedoTable table =
      tabulate(1, [](float roughness, Vec3 out) { return gloss_albedo(Facets::of(roughness), out, 1024); });
  return table;
}

const AlbedoTable& sheen_table() {
  static const AlbedoTable table = tabulate(1, [](float roughness, Vec3 out) {
    return integrate(1024, [&](Vec2 u) {
      const Vec2 circle = ExactMath::on_circle(0.5F * u.y);
      const float sine = sqrtf(1 - square(u.x));
      const Vec3 in{sine * circle.x, sine * circle.y, u.x};
      return Vec2{2 * pi * in.z * sheen_lobe<ExactMath>(out, in, max(roughness, min_sheen_roughness)), 0};
    });
  });
  return table;
}

AlbedoTable glass_table(const GlassKind& glass) {
  const float boost = glass.head_on - plain_reflectance(glass.ior) * glass.grazing;
  return interpolate_glass(table::ior_step<ExactMath>(glass.ior),
                           {.specular = static_cast<int>(rintf(glass.grazing * GlassNode::specular_steps)),
                            .boost = static_cast<int>(rintf(boost * GlassNode::boost_steps))});
}

AlbedoTable glass_table_at_step(int step) { return interpolate_glass(static_cast<float>(step), {}); }

void fill_anisotropic_tables(int strength, const std::optional<GlassKind>& glass, std::span<AlbedoTable> tables) {
  const float anisotropy = static_cast<float>(strength) / (table::strengths - 1);
  for (int azimuth = 0; azimuth < table::azimuths; ++azimuth) {
    const float cos_azimuth = square(static_cast<float>(azimuth) / (table::azimuths - 1));
    tables[azimuth] = tabulate(cos_azimuth, [&](float roughness, Vec3 out) {
      const Facets facets = Facets::of(roughness, anisotropy);
      return glass ? glass_losses(*glass, facets, out, 256) : gloss_albedo(facets, out, 256);
    });
  }
  for (int row = 0; row < AlbedoTable::roughnesses; ++row) {
    const auto mean_at = [&](int azimuth) -> Vec2 { return tables[azimuth].entries[row][AlbedoTable::cosines]; };
    const Vec2 around = integrate(64, [&](Vec2 u) {
      const GridPlace place = GridPlace::of(sqrtf(ExactMath::on_circle(0.25F * u.x).x), table::azimuths);
      return mix(mean_at(place.index), mean_at(place.index + 1), place.fraction);
    });
    for (AlbedoTable& one : tables) one.entries[row][AlbedoTable::cosines] = {around};
  }
}

}  // namespace warpath
