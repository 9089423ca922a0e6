// The sky and the added lights of an asset.
#pragma once

#include <warpath/dataset.h>

namespace warpath::dataset {

class LightSampler {
 public:
  // Throws if the sky cannot be read, or its folder holds no map.
  explicit LightSampler(const DatasetRequest& request);

  // Throws unless every map of a folder can be used.
  void check_maps() const;

  // Draws from `result.seed`, and records the sky there.
  Lighting sky(AssetResult& result) const;

  // In the renderer's world.
  std::vector<Light> lights(std::uint64_t seed) const;

  // Differs if the sky does. A folder's maps count by their names and sizes.
  std::string describe_sky() const;

 private:
  const DatasetRequest& request_;
  Lighting lighting_;
  std::vector<std::filesystem::path> maps_;
};

}  // namespace warpath::dataset
