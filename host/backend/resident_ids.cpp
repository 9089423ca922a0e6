#include "host/backend/resident_ids.h"

namespace warpath {

ResidentIds::ResidentIds(Device& device, const CompiledScene& scene)
    : version_(geometry_version(scene)), runs_(source_runs_of(scene.geometry)) {
  const auto upload = [&]<typename Value>(const std::vector<Value>& values) {
    return static_cast<const Value*>(allocations_.emplace_back(device.upload(std::as_bytes(std::span(values)))).get());
  };
  view_ = {upload(runs_.runs), static_cast<std::uint32_t>(runs_.runs.size()), upload(runs_.indices),
           upload(scene.geometry.instance_ids), upload(scene.material_ids)};
}

}  // namespace warpath
