#include "host/backend/device_tree.h"

#include <fmt/format.h>

#include <warpath/error.h>
#include <warpath/names.h>

namespace warpath {

void require_layout(TreeBuilder builder, TreeLayout layout) {
  if (builder != TreeBuilder::gpu || layout == TreeLayout::bvh4) return;
  throw Error(
      fmt::format("`Tuning::builder` gpu makes only bvh4, not {}; use `Tuning::builder` sah or sbvh", name_of(layout)));
}

bvh::gpu::DeviceTree build_tree_on(Device& device, const CompiledGeometry& geometry) {
  const bvh::gpu::BuildDevice builder{device.is_gpu(), [&](std::uint64_t bytes) { return device.allocate(bytes); },
                                      device.stream()};
  const auto current = device.make_current();
  try {
    return bvh::gpu::build_on_device(geometry.meshes, geometry.instances, builder);
  } catch (const std::length_error& error) {
    throw Error(fmt::format("{}; instance the meshes that repeat", error.what()));
  } catch (const bvh::gpu::DeviceFault& fault) {
    throw Error(fmt::format("the {} failed while building the tree: {}; use `Tuning::builder` sah", device.name(),
                            fault.what()),
                Error::Kind::system);
  }
}

bvh::Tree download(Device& device, const bvh::gpu::DeviceTree& tree) {
  bvh::Tree copy{.root = tree.view.root};
  const std::uint64_t row_bytes = tree.rows * sizeof(bvh::Row);
  copy.rows.resize(tree.rows);
  copy.placements.resize((tree.bytes - row_bytes) / sizeof(bvh::PlacementRecord));
  if (row_bytes > 0) device.copy(copy.rows.data(), tree.view.rows, row_bytes);
  if (!copy.placements.empty()) device.copy(copy.placements.data(), tree.view.placements, tree.bytes - row_bytes);
  return copy;
}

}  // namespace warpath
