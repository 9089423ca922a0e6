// COLMAP's text model: cameras.txt holds the calibrations, and images.txt the poses. COLMAP writes each image's whole
// pose there also if it belongs to a rig, so rigs.txt and frames.txt are not read.
#include <algorithm>
#include <charconv>
#include <map>

#include <fmt/ranges.h>

#include <warpath/error.h>

#include "host/scene/cameras/calibration.h"
#include "host/scene/cameras/pose_files.h"
#include "host/scene/transform.h"
#include "host/system/files.h"
#include "host/system/one_line.h"

namespace warpath {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string_view>;

// After the focal lengths and the principal point, each has so many of OpenCV's coefficients.
struct Model {
  std::size_t focal_lengths, coefficients;
};

const std::map<std::string_view, Model> models{{"SIMPLE_PINHOLE", {1, 0}}, {"PINHOLE", {2, 0}},
                                               {"SIMPLE_RADIAL", {1, 1}},  {"RADIAL", {1, 2}},
                                               {"OPENCV", {2, 4}},         {"FULL_OPENCV", {2, 8}}};

constexpr std::size_t name_word = 9;  // of an image's line

template <typename Number>
std::optional<Number> parse(std::string_view word) {
  Number value{};
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  return error == std::errc() && end == word.data() + word.size() ? std::optional(value) : std::nullopt;
}

template <typename Number>
Number number_of(std::string_view word) {
  if (const auto value = parse<Number>(word)) return *value;
  throw Error(fmt::format("\"{:.40}\" is not a {}number", word, std::is_integral_v<Number> ? "whole " : ""));
}

// Calls `read` with the words of each line but the comments, and adds the place to its errors.
template <typename Read>
void for_each_line(const fs::path& file, const Read& read) {
  constexpr std::string_view spaces = " \t\r";
  const std::string text = read_file(file);
  if (text.find('\0') != std::string::npos)
    throw Error(fmt::format("{}: it is not UTF-8 text; save it as that", file.string()));
  std::string_view unread = text;
  if (unread.starts_with("\xEF\xBB\xBF")) unread.remove_prefix(3);
  Words words;
  for (std::size_t number = 1; !unread.empty(); ++number) {
    const std::string_view line = unread.substr(0, unread.find('\n'));
    unread.remove_prefix(std::min(line.size() + 1, unread.size()));
    words.clear();
    for (std::size_t at = 0; (at = line.find_first_not_of(spaces, at)) != std::string_view::npos;)
      at += words.emplace_back(line.substr(at, line.find_first_of(spaces, at) - at)).size();
    try {
      if (words.empty() || !words[0].starts_with('#')) read(words);
    } catch (const Error& error) {
      throw Error(one_line(fmt::format("{}: line {}: {}", file.string(), number, error.what())));
    }
  }
}

Intrinsics read_camera(const Words& words) {
  if (words.size() < 4) throw Error("a camera needs an id, a model, a width, a height and its parameters");
  const auto found = models.find(words[1]);
  if (found == models.end()) {
    throw Error(
        fmt::format("the camera model {:.40} is not rendered; undistort it with COLMAP's image_undistorter", words[1]));
  }
  const auto [focal_lengths, coefficients] = found->second;
  const std::size_t centre = 4 + focal_lengths;
  if (words.size() != centre + 2 + coefficients) {
    throw Error(fmt::format("{} has {} parameters, and {} are given", words[1], focal_lengths + 2 + coefficients,
                            words.size() - 4));
  }
  Intrinsics intrinsics{number_of<std::uint32_t>(words[2]), number_of<std::uint32_t>(words[3]),
                        number_of<double>(words[4]),        number_of<double>(words[centre - 1]),
                        number_of<double>(words[centre]),   number_of<double>(words[centre + 1])};
  for (std::size_t i = 0; i < coefficients; ++i) intrinsics.distortion[i] = number_of<double>(words[centre + 2 + i]);
  validate(intrinsics);
  return intrinsics;
}

// The quaternion need not have unit length, since files round it.
Double4x4 read_pose(const Words& words) {
  std::array<double, 7> values{};
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = number_of<double>(words[1 + i]);
  const auto [w, x, y, z, tx, ty, tz] = values;
  const double square = w * w + x * x + y * y + z * z;
  if (square == 0) throw Error("the rotation's quaternion is zero");
  const double s = 2 / square;
  return {{{1 - s * (y * y + z * z), s * (x * y - w * z), s * (x * z + w * y), tx},
           {s * (x * y + w * z), 1 - s * (x * x + z * z), s * (y * z - w * x), ty},
           {s * (x * z - w * y), s * (y * z + w * x), 1 - s * (x * x + y * y), tz},
           {0, 0, 0, 1}}};
}

// A line of points follows each image. It may be empty, and files that are written by hand leave it out.
bool lists_points(const Words& words) {
  const auto is_number = [](std::string_view word) { return parse<double>(word).has_value(); };
  return words.size() % 3 == 0 && std::ranges::all_of(words, is_number);
}

}  // namespace

std::vector<Camera> read_colmap_text(const fs::path& folder) {
  std::map<std::uint64_t, Intrinsics> calibrations;
  for_each_line(folder / "cameras.txt", [&](const Words& words) {
    if (words.empty() || calibrations.emplace(number_of<std::uint64_t>(words[0]), read_camera(words)).second) return;
    throw Error(fmt::format("camera {} is listed twice", words[0]));
  });

  std::map<std::uint64_t, Camera> images;
  bool follows_image = false;
  for_each_line(folder / "images.txt", [&](const Words& words) {
    if (words.empty() || (std::exchange(follows_image, false) && lists_points(words))) return;
    if (words.size() <= name_word)
      throw Error("an image needs an id, a quaternion, a translation, a camera's id and a name");
    const auto calibration = calibrations.find(number_of<std::uint64_t>(words[name_word - 1]));
    if (calibration == calibrations.end())
      throw Error(fmt::format("cameras.txt has no camera {}", words[name_word - 1]));
    Camera camera = camera_from_world_to_camera(calibration->second, read_pose(words), CameraAxes::opencv);
    camera.name.assign(words[name_word].begin(), words.back().end());
    if (!images.emplace(number_of<std::uint64_t>(words[0]), std::move(camera)).second)
      throw Error(fmt::format("image {} is listed twice", words[0]));
    follows_image = true;
  });
  if (images.empty()) throw Error(fmt::format("{}: it lists no images", (folder / "images.txt").string()));

  std::vector<Camera> cameras;
  cameras.reserve(images.size());
  for (auto& [id, camera] : images) cameras.push_back(std::move(camera));
  return cameras;
}

}  // namespace warpath
