// transforms.json. A frame takes each value of its calibration from itself, or else from the top of the file.
#include <numbers>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <warpath/error.h>

#include "host/scene/cameras/calibration.h"
#include "host/scene/cameras/pose_files.h"
#include "host/system/files.h"
#include "host/system/one_line.h"

namespace warpath {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;
using Size = std::array<std::uint32_t, 2>;

double number_of(const Json& value, std::string_view name) {
  if (!value.is_number()) throw Error(fmt::format("{} holds something that is not a number", name));
  return value.get<double>();
}

struct Frame {
  const Json& own;
  const Json& top;

  const Json* find(const char* key) const {
    for (const Json* level : {&own, &top}) {
      if (const auto found = level->find(key); found != level->end() && !found->is_null()) return &*found;
    }
    return nullptr;
  }

  std::optional<double> number(const char* key) const {
    const Json* value = find(key);
    return value != nullptr ? std::optional(number_of(*value, key)) : std::nullopt;
  }

  std::string text(const char* key) const {
    const Json* value = find(key);
    return value != nullptr && value->is_string() ? value->get<std::string>() : "";
  }

  std::optional<std::uint32_t> side(const char* key) const {
    const std::optional<double> value = number(key);
    if (!value) return std::nullopt;
    if (!(*value >= 1 && *value <= Settings::max_side) || *value != std::floor(*value))
      throw Error(fmt::format("{} is {}; give a whole number from 1 to {}", key, *value, Settings::max_side));
    return static_cast<std::uint32_t>(*value);
  }

  // In pixels, over a side of that length. The frame's own angle counts before the file's focal length.
  std::optional<double> focal_length(const char* key, const char* angle_key, std::uint32_t pixels) const {
    const std::optional<double> angle = number(angle_key);
    if (!angle || (find(key) != nullptr && (own.contains(key) || !own.contains(angle_key)))) return number(key);
    if (!(*angle > 0 && *angle < std::numbers::pi))
      throw Error(fmt::format("{} is {}; give an angle in radians, between 0 and pi", angle_key, *angle));
    return 0.5 * pixels / std::tan(0.5 * *angle);
  }
};

// NeRF's own files leave out the image's extension.
std::optional<Size> size_of_image(const fs::path& folder, std::string name) {
  std::ranges::replace(name, '\\', '/');
  for (const char* extension : {"", ".png", ".jpg", ".jpeg", ".exr"}) {
    const fs::path file = folder / (name + extension);
    if (std::error_code ignored; !fs::is_regular_file(file, ignored)) continue;
    const Bitmap bitmap = load_bitmap(file);
    return Size{bitmap.width, bitmap.height};
  }
  return std::nullopt;
}

Size choose_size(const Frame& frame, const fs::path& folder, std::optional<Size> given) {
  const bool is_in_pixels =
      frame.find("fl_x") != nullptr || frame.find("fl_y") != nullptr || frame.find("cx") != nullptr;
  if (given && !is_in_pixels) return *given;
  if (const std::optional<Size> size = size_of_image(folder, frame.text("file_path"))) return *size;
  if (given) return *given;
  throw Error("it has no w and h, and its image is not there; give `Settings::width/height`");
}

// nerfstudio names the model, and Instant NGP has a key for each.
std::string model_of(const Frame& frame) {
  for (const auto& [key, model] : {std::pair("is_fisheye", "fisheye"), std::pair("ftheta_p1", "f-theta"),
                                   std::pair("latlong", "latlong"), std::pair("equirectangular", "equirectangular")}) {
    const Json* value = frame.find(key);
    if (value != nullptr && (*value == true || (value->is_number() && *value != 0))) return model;
  }
  return frame.text("camera_model");
}

Distortion read_distortion(const Frame& frame) {
  const std::string model = model_of(frame);
  const std::array pinholes{"", "SIMPLE_PINHOLE", "PINHOLE", "SIMPLE_RADIAL", "RADIAL", "OPENCV", "FULL_OPENCV"};
  if (std::ranges::count(pinholes, model) == 0)
    throw Error(fmt::format("the camera model {:.40} is not rendered; undistort it to a pinhole", model));
  Distortion distortion{};
  if (const Json* list = frame.find("distortion_params")) {
    constexpr std::array<std::size_t, 6> places{0, 1, 4, 5, 2, 3};  // of k1, k2, k3, k4, p1 and p2
    if (!list->is_array() || list->size() != places.size()) throw Error("distortion_params is not a list of 6 numbers");
    for (std::size_t i = 0; i < places.size(); ++i) distortion[places[i]] = number_of((*list)[i], "distortion_params");
  } else {
    constexpr std::array keys{"k1", "k2", "p1", "p2", "k3", "k4", "k5", "k6"};
    for (std::size_t i = 0; i < keys.size(); ++i) distortion[i] = frame.number(keys[i]).value_or(0);
  }
  if (distortion[5] != 0 && model != "FULL_OPENCV" && frame.find("k5") == nullptr) {
    throw Error(
        "nerfstudio's k4 is not OpenCV's, and is not rendered; if it is OpenCV's, set camera_model to "
        "FULL_OPENCV");
  }
  return distortion;
}

Intrinsics read_intrinsics(const Frame& frame, Size size) {
  const auto [width, height] = size;
  const std::optional<double> fx = frame.focal_length("fl_x", "camera_angle_x", width);
  const std::optional<double> fy = frame.focal_length("fl_y", "camera_angle_y", height);
  if (!fx && !fy) throw Error("it has no focal length; give fl_x or camera_angle_x");
  return {width,
          height,
          fx ? *fx : *fy,
          fy ? *fy : *fx,
          frame.number("cx").value_or(0.5 * width),
          frame.number("cy").value_or(0.5 * height),
          read_distortion(frame)};
}

// A size that the file does not give is a guess, and is surely wrong if the principal point lies beyond it.
void require_fitting_size(const Intrinsics& k) {
  if (k.cx < k.width && k.cy < k.height) return;
  throw Error(fmt::format("it has no w and h, and its principal point {},{} lies outside {}x{}; add w and h", k.cx,
                          k.cy, k.width, k.height));
}

Double4x4 read_matrix(const Json& frame) {
  const auto rows = frame.find("transform_matrix");
  const auto is_row = [](const Json& row) { return row.is_array() && row.size() == 4; };
  if (rows == frame.end() || !rows->is_array() || rows->size() < 3 || rows->size() > 4 ||
      !std::all_of(rows->begin(), rows->end(), is_row)) {
    throw Error("it has no transform_matrix of 3 or 4 rows of 4 numbers");
  }
  Double4x4 matrix{{{}, {}, {}, {0, 0, 0, 1}}};
  for (std::size_t row = 0; row < rows->size(); ++row) {
    for (std::size_t at = 0; at < 4; ++at) matrix[row][at] = number_of((*rows)[row][at], "transform_matrix");
  }
  return matrix;
}

Json parse(const fs::path& file) {
  try {
    return Json::parse(read_file(file), nullptr, true, true);
  } catch (const Json::exception& error) {
    const std::string_view cause = error.what();
    throw Error(one_line(fmt::format("{}: it is not JSON ({:.200}); give a transforms.json or COLMAP's images.txt",
                                     file.string(), cause.substr(cause.find(' ') + 1))));
  }
}

}  // namespace

std::vector<Camera> read_transforms_json(const fs::path& file, std::optional<Size> size) {
  const Json top = parse(file);
  const auto frames = top.find("frames");
  if (frames == top.end() || !frames->is_array() || frames->empty())
    throw Error(fmt::format("{}: it lists no frames; give a transforms.json", file.string()));
  std::optional<Size> common_size;
  std::vector<Camera> cameras;
  try {
    for (const Json& own : *frames) {
      const Frame frame{own, top};
      const Double4x4 pose = read_matrix(own);
      const std::optional<std::uint32_t> width = frame.side("w");
      const std::optional<std::uint32_t> height = frame.side("h");
      if (width.has_value() != height.has_value()) throw Error("it has only one of w and h; give both");
      if (!width && !common_size) common_size = choose_size(frame, file.parent_path(), size);
      const Intrinsics intrinsics = read_intrinsics(frame, width ? Size{*width, *height} : *common_size);
      if (!width) require_fitting_size(intrinsics);
      cameras.push_back(camera_from_camera_to_world(intrinsics, pose, CameraAxes::opengl));
      cameras.back().name = frame.text("file_path");
    }
  } catch (const Error& error) {
    throw Error(one_line(fmt::format("{}: frame {}: {}", file.string(), cameras.size(), error.what())), error.kind());
  }
  return cameras;
}

}  // namespace warpath
