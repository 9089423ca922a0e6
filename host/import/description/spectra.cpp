#include "host/import/description/spectra.h"

#include <algorithm>
#include <cmath>

#include "host/import/common/lines.h"
#include "host/scene/transform.h"

namespace warpath::import {
namespace {

constexpr int shortest = 360;
constexpr int longest = 830;

Double3 observer(double wavelength) {
  const auto lobe = [&](double peak, double below, double above) {
    const double distance = (wavelength - peak) / (wavelength < peak ? below : above);
    return std::exp(-0.5 * distance * distance);
  };
  return {1.056 * lobe(599.8, 37.9, 31.0) + 0.362 * lobe(442.0, 16.0, 26.7) - 0.065 * lobe(501.1, 20.4, 26.2),
          0.821 * lobe(568.8, 46.9, 40.5) + 0.286 * lobe(530.9, 16.3, 31.1),
          1.217 * lobe(437.0, 11.8, 36.0) + 0.681 * lobe(459.0, 26.0, 13.8)};
}

Double3 rgb_of_xyz(const Double3& xyz) {
  return {dot({3.240479, -1.537150, -0.498535}, xyz), dot({-0.969256, 1.875991, 0.041556}, xyz),
          dot({0.055648, -0.204043, 1.057311}, xyz)};
}

// Colours outside the gamut lose their negative channels.
Double3 integrate(const std::function<double(double)>& spectrum) {
  static const std::vector<Double3> weights = [] {
    std::vector<Double3> table;
    double total = 0;
    for (int wavelength = shortest; wavelength <= longest; ++wavelength) {
      total += observer(wavelength)[1];
      table.push_back(rgb_of_xyz(observer(wavelength)));
    }
    for (Double3& weight : table) weight = weight * (1 / total);
    return table;
  }();
  Double3 sum{};
  for (int i = 0; i <= longest - shortest; ++i) sum = sum + weights[i] * spectrum(shortest + i);
  for (double& channel : sum) channel = std::max(channel, 0.0);
  return sum;
}

double planck(double wavelength, double kelvin) {
  constexpr double first_constant = 1.191042972e20;  // 2 h c^2, in W nm^4 / (m^2 sr)
  constexpr double second_constant = 1.438776877e7;  // h c / k, in nm K
  return first_constant / (std::pow(wavelength, 5) * std::expm1(second_constant / (wavelength * kelvin)));
}

template <typename Value>
struct Named {
  std::string_view name;
  Value value;
};

template <typename Value, std::size_t Size>
std::optional<Value> look_up(const Named<Value> (&table)[Size], std::string_view name) {
  const auto* found = std::ranges::find(table, name, &Named<Value>::name);
  return found == std::end(table) ? std::nullopt : std::optional(found->value);
}

// clang-format off
constexpr Named<std::array<double, 2>> chromaticities[] = {
    {"A", {0.4476, 0.4074}},   {"D50", {0.3457, 0.3585}}, {"D60", {0.3217, 0.3377}}, {"D65", {0.3127, 0.3290}},
    {"F1", {0.3131, 0.3371}},  {"F2", {0.3721, 0.3751}},  {"F3", {0.4091, 0.3941}},  {"F4", {0.4402, 0.4031}},
    {"F5", {0.3138, 0.3452}},  {"F6", {0.3779, 0.3882}},  {"F7", {0.3129, 0.3292}},  {"F8", {0.3458, 0.3586}},
    {"F9", {0.3741, 0.3727}},  {"F10", {0.3458, 0.3588}}, {"F11", {0.3805, 0.3769}}, {"F12", {0.4370, 0.4042}}};

// Measured indices, integrated as reflectances are. That gives red a little too much, as in Mitsuba's RGB variants.
constexpr Named<Conductor> conductors[] = {
    {"Ag", {{0.155, 0.117, 0.138}, {4.828, 3.122, 2.147}}},
    {"Al", {{1.658, 0.880, 0.521}, {9.224, 6.270, 4.837}}},
    {"AlAs", {{3.605, 3.233, 2.216}, {0.001, 0.000, 0.008}}},
    {"Au", {{0.143, 0.375, 1.442}, {3.983, 2.386, 1.603}}},
    {"Be", {{4.185, 3.185, 2.784}, {3.835, 3.010, 2.869}}},
    {"Cr", {{4.370, 2.917, 1.655}, {5.207, 4.231, 3.755}}},
    {"CsI", {{2.145, 1.702, 1.662}, {0.000, 0.000, 0.000}}},
    {"Cu", {{0.201, 0.924, 1.102}, {3.913, 2.453, 2.142}}},
    {"Cu2O", {{3.552, 2.950, 2.752}, {0.114, 0.194, 0.606}}},
    {"CuO", {{3.248, 2.448, 2.210}, {0.521, 0.570, 0.722}}},
    {"CuZn", {{0.418, 0.520, 1.122}, {3.664, 2.678, 1.769}}},
    {"Hg", {{2.399, 1.440, 0.910}, {6.328, 4.372, 3.422}}},
    {"HgTe", {{4.779, 3.231, 2.660}, {1.632, 1.581, 1.729}}},
    {"Ir", {{3.086, 2.082, 1.618}, {5.592, 4.067, 3.267}}},
    {"K", {{0.064, 0.046, 0.038}, {2.104, 1.349, 0.913}}},
    {"Li", {{0.266, 0.196, 0.221}, {3.540, 2.311, 1.669}}},
    {"MgO", {{2.090, 1.651, 1.595}, {0.000, 0.000, 0.000}}},
    {"Mo", {{4.484, 3.525, 2.776}, {4.111, 3.421, 3.151}}},
    {"Na", {{0.060, 0.056, 0.062}, {3.179, 2.112, 1.579}}},
    {"Nb", {{3.420, 2.790, 2.396}, {3.441, 2.738, 2.580}}},
    {"Ni", {{2.367, 1.663, 1.467}, {4.499, 3.050, 2.345}}},
    {"Rh", {{2.586, 1.860, 1.554}, {6.782, 4.703, 3.976}}},
    {"Se", {{4.058, 2.843, 2.821}, {0.754, 0.638, 0.522}}},
    {"SiC", {{3.172, 2.526, 2.479}, {0.000, 0.000, 0.000}}},
    {"SnTe", {{4.524, 1.982, 1.282}, {0.000, 0.000, 0.000}}},
    {"Ta", {{2.063, 2.393, 2.628}, {2.408, 1.741, 1.947}}},
    {"Te", {{7.390, 4.482, 2.637}, {3.256, 3.527, 3.292}}},
    {"ThF4", {{1.831, 1.442, 1.388}, {0.000, 0.000, 0.000}}},
    {"TiC", {{3.701, 2.837, 2.582}, {3.266, 2.352, 2.173}}},
    {"TiN", {{1.648, 1.151, 1.380}, {3.368, 1.943, 1.102}}},
    {"TiO2", {{3.457, 2.802, 2.905}, {0.000, 0.000, 0.001}}},
    {"V", {{4.278, 3.513, 2.761}, {3.491, 2.889, 3.112}}},
    {"VC", {{3.658, 2.753, 2.533}, {3.068, 2.199, 1.963}}},
    {"VN", {{2.866, 2.119, 1.940}, {3.032, 2.056, 1.616}}},
    {"W", {{4.371, 3.300, 2.998}, {3.501, 2.605, 2.273}}},
    {"a-C", {{2.944, 2.227, 1.968}, {0.887, 0.799, 0.815}}},
    {"d-C", {{2.709, 2.319, 2.229}, {0.000, 0.000, 0.000}}},
};

constexpr Named<Glass> glasses[] = {
    {"BK7", {1.5168, 20 / 64.17}},   {"BAF10", {1.6700, 20 / 47.11}}, {"FK51A", {1.4866, 20 / 84.47}},
    {"LASF9", {1.8503, 20 / 32.17}}, {"F5", {1.6727, 20 / 32.21}},    {"F10", {1.7283, 20 / 28.41}},
    {"F11", {1.7847, 20 / 25.68}},
    {"vacuum", {1}},          {"helium", {1.000036}},     {"hydrogen", {1.000132}},  {"air", {1.000277}},
    {"water", {1.333}},       {"water ice", {1.31}},      {"acetone", {1.36}},       {"carbon dioxide", {1.00045}},
    {"ethanol", {1.361}},     {"glycerol", {1.4729}},     {"benzene", {1.501}},      {"carbon tetrachloride", {1.461}},
    {"bromine", {1.661}},     {"silicone oil", {1.5205}}, {"fused quartz", {1.458}}, {"sodium chloride", {1.544}},
    {"pyrex", {1.47}},        {"acrylic glass", {1.49}},  {"polypropylene", {1.49}}, {"bk7", {1.5046}},
    {"amber", {1.55}},        {"pet", {1.575}},           {"diamond", {2.419}}};
// clang-format on

}  // namespace

Spectrum::Spectrum(const Location& where, std::span<const double> pairs) {
  if (pairs.empty() || pairs.size() % 2 != 0) where.fail("a spectrum needs a value for each wavelength; give pairs");
  for (std::size_t i = 0; i < pairs.size(); i += 2) {
    wavelengths_.push_back(pairs[i]);
    values_.push_back(pairs[i + 1]);
  }
  if (!std::ranges::is_sorted(wavelengths_)) where.fail("a spectrum's wavelengths do not rise; sort them");
}

Spectrum Spectrum::read(const Location& where, const std::string& name, Sources& sources) {
  const std::filesystem::path file = sources.require(where, name);
  std::vector<double> pairs;
  try {
    const SharedBytes bytes = read_unpacked(file);
    for (Lines lines(bytes.view); lines.next();) {
      for (std::size_t word = 0; word < lines.size(); ++word) {
        if (!std::isfinite(pairs.emplace_back(lines.number(word)))) lines.fail("a number is not finite; correct it");
      }
    }
  } catch (const Error& error) {
    where.fail(quote(name) + ": " + error.what());
  }
  return {where, pairs};
}

double Spectrum::at(double wavelength) const {
  if (wavelength < wavelengths_.front() || wavelength > wavelengths_.back()) return 0;
  const std::size_t above = std::ranges::upper_bound(wavelengths_, wavelength) - wavelengths_.begin();
  if (above == values_.size()) return values_.back();
  const double below = wavelengths_[above - 1];
  return std::lerp(values_[above - 1], values_[above], (wavelength - below) / (wavelengths_[above] - below));
}

Double3 Spectrum::as_reflectance() const {
  constexpr double daylight = 6504;
  static const Double3 white = blackbody(daylight);
  const Double3 lit = integrate([&](double wavelength) { return at(wavelength) * planck(wavelength, daylight); });
  return {lit[0] / white[0], lit[1] / white[1], lit[2] / white[2]};
}

Double3 Spectrum::as_radiance() const {
  return integrate([&](double wavelength) { return at(wavelength); });
}

Double3 blackbody(double kelvin) {
  return kelvin > 0 ? integrate([&](double wavelength) { return planck(wavelength, kelvin); }) : Double3{};
}

Double3 equal_energy_white() { return rgb_of_xyz({1, 1, 1}); }

double luminance(const Double3& color) { return dot({0.212671, 0.715160, 0.072169}, color); }

Double3 with_unit_luminance(const Double3& color) {
  return std::isnormal(luminance(color)) ? color * (1 / luminance(color)) : Double3{};
}

std::optional<Double3> named_illuminant(std::string_view name) {
  const auto found = look_up(chromaticities, name);
  if (!found) return std::nullopt;
  const auto [x, y] = *found;
  return rgb_of_xyz({x / y, 1, (1 - x - y) / y});
}

std::optional<Conductor> named_conductor(std::string_view name) { return look_up(conductors, name); }

std::optional<Glass> named_glass(std::string_view name) { return look_up(glasses, name); }

Glass glass_of(const Spectrum& indices) {
  const double blue = indices.at(486.1);
  const double yellow = indices.at(587.6);
  const double red = indices.at(656.3);
  return {yellow, yellow > 1 && red > 0 && blue > red ? 20 * (blue - red) / (yellow - 1) : 0};
}

}  // namespace warpath::import
