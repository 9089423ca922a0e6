// The files of one asset, in the folder where they wait until all are there.
#pragma once

#include <mutex>
#include <stdexcept>

#include "host/dataset/output/boxes.h"
#include "host/dataset/output/view_pixels.h"
#include "host/dataset/views.h"

namespace warpath::dataset {

// The disk is at fault, not the asset.
struct WriteFailure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Any threads may call it at once.
class AssetDraft {
 public:
  AssetDraft(const DatasetRequest& request, std::filesystem::path folder, AssetResult result, std::vector<View> views,
             InstanceBoxes boxes);

  std::span<const View> views() const { return views_; }

  // The camera files, and mesh.ply unless `mesh` is empty.
  void write_geometry(const Normalization& normalization, const std::string& mesh) const;

  // Also looks whether the view is blank, black or clipped.
  void write_view(std::size_t view, ViewPixels pixels, const std::optional<Denoiser>& denoiser);

  void add_rendering(const Rendering& rendering, double seconds);
  void add_seconds(double seconds);
  void fail(const std::string& error);
  AssetResult result() const;

 private:
  void write(const std::string& name, std::string_view contents) const;
  void write_layers(const std::string& stem, const Intrinsics& size, const ViewPixels& pixels) const;

  const DatasetRequest& request_;
  std::filesystem::path folder_;
  std::vector<View> views_;
  InstanceBoxes boxes_;
  mutable std::mutex mutex_;
  AssetResult result_;
};

}  // namespace warpath::dataset
