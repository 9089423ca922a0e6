// Each instance's box in space, and the box of its pixels in a view.
#pragma once

#include <map>
#include <span>

#include "host/dataset/views.h"

namespace warpath::dataset {

class InstanceBoxes {
 public:
  InstanceBoxes() = default;

  // At the time of each view. Throws if there are too many.
  InstanceBoxes(const Scene& scene, std::span<const View> views, bool z_up_world);

  // The text of a view's boxes.json. `ids` is its G-buffer's layer of instances.
  std::string encode(const View& view, std::span<const std::uint32_t> ids) const;

 private:
  struct Box {
    std::uint32_t instance;
    std::uint32_t mesh;
    Transform of_cube;  // takes the cube from -1/2 to 1/2 to the box, in the data set's world
  };

  std::vector<std::string> mesh_names_;
  std::size_t instances_ = 0;
  std::map<double, std::vector<Box>> by_time_;  // without the instances that are hidden then
};

}  // namespace warpath::dataset
