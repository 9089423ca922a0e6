// The names of the files in an asset's folder.
#pragma once

#include <fmt/format.h>

#include <warpath/dataset.h>

namespace warpath::dataset {

inline constexpr const char* transforms_name = "transforms.json";
inline constexpr const char* boxes_suffix = ".boxes.json";
inline constexpr const char* preview_name = "preview.png";  // for the contact sheet, if no format is a picture

// All of a view's files start with this and a dot.
inline std::string view_stem(std::size_t view, std::size_t views) {
  return fmt::format("{:0{}}", view, std::max<std::size_t>(std::to_string(views - 1).size(), 3));
}

inline std::string suffix_of(DatasetFormat format) {
  return std::array{".png", ".png", ".jpg", ".radiance.npy", ".exr"}.at(static_cast<std::size_t>(format));
}

inline std::string suffix_of(GBufferLayer layer) { return fmt::format(".{}.npy", name_of(layer)); }
inline std::string suffix_of(Layer layer) { return fmt::format(".aov_{}.npy", name_of(layer)); }

// Of the file that the camera files name.
inline std::string main_suffix(const DatasetRequest& request) { return suffix_of(*request.formats.begin()); }

inline bool has_pictures(const DatasetRequest& request) { return *request.formats.begin() <= DatasetFormat::jpeg; }

}  // namespace warpath::dataset
