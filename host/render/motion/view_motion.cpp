#include "host/render/motion/view_motion.h"

#include <algorithm>

#include "host/backend/device_vector.h"
#include "host/render/frame_setup.h"
#include "host/scene/scene_hash.h"
#include "host/system/require.h"
#include "megakernel/path/path_scene.h"

namespace warpath {
namespace {

// The kernel moves a camera's axes along chords, so a turn needs at least this many.
constexpr std::size_t least_segments = 64;

// What the kernel interpolates.
std::array<float, 16> numbers_of(const CameraRecord& c) {
  return {c.eye.x,  c.eye.y,     c.eye.z,     c.right.x,   c.right.y,  c.right.z,  c.down.x,       c.down.y,
          c.down.z, c.forward.x, c.forward.y, c.forward.z, c.center.x, c.center.y, c.pixel_size.x, c.pixel_size.y};
}

CameraRecord midway(const CameraRecord& from, const CameraRecord& to) {
  CameraRecord camera = mix(from, to, 0.5F);
  const Vec3 down = cross(camera.forward, camera.right);
  require(dot(down, down) > 1e-4F, "`Settings::shutter_cameras`: one turns half way round from the last; give more");
  camera.forward = normalize<ExactMath>(camera.forward);
  camera.down = normalize<ExactMath>(down);
  camera.right = cross(camera.down, camera.forward);
  return camera;
}

std::vector<CameraRecord> given_keys(const Settings& view, const Double3& origin) {
  std::vector keys{camera_record_of(view, view.camera, origin)};
  for (const Camera& camera : view.shutter_cameras) keys.push_back(camera_record_of(view, camera, origin));
  return keys;
}

std::vector<CameraRecord> fine_keys(const Settings& view, const Double3& origin) {
  std::vector<CameraRecord> keys = given_keys(view, origin);
  while (keys.size() <= least_segments) {
    std::vector finer{keys.front()};
    for (std::size_t i = 1; i < keys.size(); ++i) finer.insert(finer.end(), {midway(keys[i - 1], keys[i]), keys[i]});
    keys = std::move(finer);
  }
  return keys;
}

}  // namespace

bool camera_moves(const Settings& view) {
  if (view.shutter == 0 || view.shutter_cameras.empty()) return false;
  const std::vector<CameraRecord> keys = given_keys(view, view.camera.eye);
  return std::ranges::any_of(keys, [&](const CameraRecord& key) { return numbers_of(key) != numbers_of(keys[0]); });
}

const ViewMotion* upload_view_motions(Device& device, std::span<const Settings> views, const float* filter,
                                      const Double3& origin, std::vector<Allocation>& memory) {
  std::vector<ViewMotion> motions(views.size());
  std::vector<CameraRecord> all_keys;
  for (std::size_t i = 0; i < views.size(); ++i) {
    motions[i].world = views[i].world;
    if (!camera_moves(views[i])) continue;
    const std::vector<CameraRecord> keys = fine_keys(views[i], origin);
    motions[i].segments = static_cast<std::uint32_t>(keys.size() - 1);
    all_keys.insert(all_keys.end(), keys.begin(), keys.end());
  }
  if (all_keys.empty() && std::ranges::all_of(views, [](const Settings& view) { return view.world == 0; }))
    return nullptr;
  for (CameraRecord& key : all_keys) key.filter = filter;
  DeviceVector<CameraRecord> cameras;
  const CameraRecord* next = cameras.assign(device, all_keys);
  for (ViewMotion& motion : motions) {
    if (motion.segments > 0) motion.cameras = std::exchange(next, next + motion.segments + 1);
  }
  DeviceVector<ViewMotion> records;
  records.assign(device, motions);
  memory = {cameras.memory(), records.memory()};
  return records.data();
}

std::map<std::string, std::string> describe_motion(const Settings& view) {
  std::map<std::string, std::string> described;
  if (view.world != 0) described["world"] = std::to_string(view.world);
  if (!camera_moves(view)) return described;
  std::string numbers;
  for (const CameraRecord& key : given_keys(view, view.camera.eye)) {
    for (const float number : numbers_of(key)) numbers += fmt::format("{} ", number + 0.0F);
  }
  described["camera-motion"] = hash_of_text(numbers);
  return described;
}

}  // namespace warpath
