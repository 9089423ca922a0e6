// The cameras of an asset.
#pragma once

#include <warpath/cameras.h>
#include <warpath/dataset.h>

namespace warpath::dataset {

struct View {
  Settings settings;  // in the renderer's world

  // For the camera files. The intrinsics are those of the picture that is written, so they allow for a crop.
  Intrinsics intrinsics;
  Double4x4 pose;  // camera-to-world with OpenGL's axes, in the data set's world

  std::uint32_t number = 0;            // among the views of one frame
  std::optional<std::uint32_t> frame;  // under DatasetRequest::frames
};

class ViewSampler {
 public:
  // Throws if the request's views cannot be rendered.
  explicit ViewSampler(const DatasetRequest& request);

  // `seed` is the asset's.
  std::vector<View> views(std::uint64_t seed) const;

  // Those views in each of the request's frames in turn, with the same seeds. Throws if they are too many.
  std::vector<View> views(std::uint64_t seed, const std::optional<Animation>& animation) const;

 private:
  View view_of(const Intrinsics& intrinsics, const Double4x4& pose) const;

  const DatasetRequest& request_;
  std::vector<View> given_;
};

}  // namespace warpath::dataset
