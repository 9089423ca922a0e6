#include "host/scene/animation/frames.h"

#include <algorithm>
#include <utility>

#include "host/scene/animation/deform.h"
#include "host/system/require.h"

namespace warpath {
namespace {

void swap_posed_parts(Scene& first, Scene& second) {
  std::swap(first.meshes, second.meshes);
  std::swap(first.instances, second.instances);
  std::swap(first.cameras, second.cameras);
  std::swap(first.animation, second.animation);
}

bool changes_lens(const AnimationTrack& track) {
  using enum AnimationTrack::Property;
  return track.property == fov || track.property == orthographic_height;
}

}  // namespace

FirstPose::FirstPose(Scene& scene) : scene_(scene) {
  if (!scene.animation) return;
  animated_ = {.meshes = scene.meshes, .instances = scene.instances, .cameras = scene.cameras};
  const Pose pose(*scene.animation, 0);
  pose_geometry(animated_, pose);
  for (Camera& camera : animated_.cameras) {
    const std::optional<std::uint32_t> node = camera.node;
    camera = pose.of(camera);
    camera.node = node;
  }
  swap_posed_parts(scene_, animated_);
}

FirstPose::~FirstPose() {
  if (animated_.animation) swap_posed_parts(scene_, animated_);
}

void FirstPose::attach_cameras(const Staging& staging, const Tour& tour, std::span<TourView> views) const {
  const auto place = [](auto& camera) { return std::tie(camera.node, camera.eye, camera.forward, camera.up); };
  for (TourView& view : views) {
    Camera& camera = view.settings.camera;
    if (!camera.node || !animated_.animation) continue;
    const auto found =
        std::ranges::find_if(scene_.cameras, [&](const Camera& own) { return place(own) == place(camera); });
    if (found == scene_.cameras.end() && staging.keep_view) continue;  // it is the caller's
    if (found == scene_.cameras.end() || tour.turntable) {
      camera.node.reset();
      continue;
    }
    place(camera) = place(animated_.cameras[found - scene_.cameras.begin()]);
    // Readers put a lens's tracks on a node of their own, below the one that places the camera.
    const AnimationNode& node = animated_.animation->nodes[*camera.node];
    if ((staging.fov || staging.orthographic_height) && node.parent && std::ranges::any_of(node.tracks, changes_lens))
      camera.node = node.parent;
  }
}

std::vector<std::uint32_t> list_frames(const FrameRange& range, const std::optional<Animation>& animation, double fps) {
  // A clip's duration was rounded to float.
  const double end = std::floor((animation ? animation->clip.duration : 0) * fps * (1 + 0x1p-22));
  const double last = range.last ? *range.last : std::max<double>(end, range.first);
  require(range.first <= last, fmt::format("`Tour::frames` {}:{}: give the earlier frame first", range.first, last));
  require(last - range.first < Tour::max_frames && last <= UINT32_MAX,
          fmt::format("`Tour::frames` {}:{}: give at most {} frames", range.first, last, Tour::max_frames));
  std::vector<std::uint32_t> frames(static_cast<std::size_t>(last - range.first) + 1);
  for (std::uint32_t i = 0; i < frames.size(); ++i) frames[i] = range.first + i;
  return frames;
}

void arrange_in_time(const Tour& tour, const Scene& scene, std::vector<TourView>& views) {
  if (tour.frames) {
    const std::pair<const char*, bool> rivals[] = {{"`Tour::cameras`", tour.all_cameras || !tour.cameras.empty()},
                                                   {"`Tour::turntable`", tour.turntable.has_value()},
                                                   {"`Tour::poses`", tour.poses.has_value()},
                                                   {"`Settings::time`", views.front().settings.time != 0}};
    for (const auto& [option, given] : rivals)
      require(!given, fmt::format("{} cannot be combined with `Tour::frames`; leave one out", option));
    Settings settings = std::exchange(views, {}).front().settings;
    for (const std::uint32_t frame : list_frames(*tour.frames, scene.animation, settings.fps)) {
      settings.time = frame / settings.fps;
      views.push_back({frame, settings});
    }
  }
  if (!wants_flow(views.front().settings) || (!tour.turntable && !tour.poses)) return;
  for (TourView& view : views) view.settings.flow_holds_time = true;
  for (std::size_t i = 0; i < views.size() - (tour.turntable ? 0 : 1); ++i) {
    Settings& next = views[(i + 1) % views.size()].settings;
    views[i].settings.next_camera = next.camera;
    next.previous_camera = views[i].settings.camera;
  }
}

}  // namespace warpath
