#include "host/export/export_folder.h"

#include <algorithm>
#include <ranges>

#include <fmt/ranges.h>
#include <xxhash.h>

#include <warpath/error.h>
#include <warpath/image.h>

#include "host/image/planes.h"
#include "host/system/files.h"

namespace warpath::exporting {
namespace {

void make_folder(const std::filesystem::path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) {
    throw Error(fmt::format("{}: cannot make this folder ({}); choose another path", folder.string(), error.message()));
  }
}

}  // namespace

std::string slug(std::string_view name) {
  std::string plain(name.substr(0, 32));
  std::ranges::replace_if(plain, [](unsigned char letter) { return letter > 127 || std::isalnum(letter) == 0; }, '_');
  return plain.empty() ? "unnamed" : plain;
}

RgbImage::RgbImage(std::uint32_t columns, std::uint32_t rows, const Rule& rule)
    : width(columns), height(rows), texels(std::size_t{columns} * rows) {
  for_each_index(height, [&](std::size_t y) {
    for (std::uint32_t x = 0; x < width; ++x) texels[y * width + x] = rule(x, y);
  });
}

Float3 RgbImage::mean() const {
  Float3 means{};
  for (std::size_t channel = 0; channel < means.size(); ++channel) {
    double sum = 0;
    for (const Float3& texel : texels) sum += texel[channel];
    means[channel] = static_cast<float>(sum / static_cast<double>(texels.size()));
  }
  return means;
}

ExportFolder::ExportFolder(Peer peer, std::filesystem::path folder) : peer_(peer), path_(std::move(folder)) {
  make_folder(path_);
}

bool ExportFolder::is_new(const std::string& file) {
  make_folder((path_ / file).parent_path());
  return written_.insert(file).second;
}

std::string ExportFolder::add_file(const std::string& stem, std::string_view extension, std::string_view bytes) {
  std::string file = fmt::format("{}-{:016x}.{}", stem, XXH3_64bits(bytes.data(), bytes.size()), extension);
  if (is_new(file)) replace_file(path_ / file, bytes);
  return file;
}

std::string ExportFolder::add_texture(const RgbImage& texture) {
  const std::span texels(texture.texels);
  std::string file =
      fmt::format("textures/{:016x}.exr", XXH3_64bits_withSeed(texels.data(), texels.size_bytes(), texture.width));
  if (!is_new(file)) return file;
  Image image{.width = texture.width, .height = texture.height};
  for (std::size_t channel = 0; channel < colour_names.size(); ++channel) {
    std::vector<float> values(texels.size());
    std::ranges::transform(texels, values.begin(), [&](const Float3& texel) { return texel[channel]; });
    image.channels.push_back({colour_names[channel], std::move(values)});
  }
  write_exr(image, path_ / file);
  return file;
}

void ExportFolder::warn(const std::string& problem) { problems_.try_emplace(problem); }
void ExportFolder::warn(const std::string& problem, const std::string& name) { problems_[problem].insert(name); }

std::vector<std::string> ExportFolder::warnings() const {
  constexpr std::size_t max_names = 4;
  std::vector<std::string> lines;
  for (const auto& [problem, names] : problems_) {
    std::string& line = lines.emplace_back(problem);
    if (!names.empty()) line += fmt::format(": \"{}\"", fmt::join(names | std::views::take(max_names), "\", \""));
    if (names.size() > max_names) line += fmt::format(" and {} more", names.size() - max_names);
  }
  return lines;
}

}  // namespace warpath::exporting
