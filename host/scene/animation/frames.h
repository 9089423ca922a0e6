// Staging an animated scene, and listing the frames of a sequence.
#pragma once

#include <span>

#include <warpath/stage.h>

namespace warpath {

// While it lives, an animated scene is a still one with the geometry and the cameras of time 0. So what staging decides
// is the same for every frame. A still scene is left alone.
class FirstPose {
 public:
  explicit FirstPose(Scene& scene);
  FirstPose(const FirstPose&) = delete;
  FirstPose& operator=(const FirstPose&) = delete;
  ~FirstPose();

  // A view through one of the scene's cameras follows that camera again, unless staging has moved it.
  void attach_cameras(const Staging& staging, const Tour& tour, std::span<TourView> views) const;

 private:
  Scene& scene_;
  Scene animated_;  // only the parts that were replaced
};

// A time, a shutter or frames need a clip: the first, unless the options name another.
inline LoadOptions with_needed_clip(LoadOptions options, const Settings& settings,
                                    const std::optional<FrameRange>& frames) {
  if (!options.animation && (settings.time != 0 || settings.shutter > 0 || frames)) options.animation = "";
  return options;
}

inline bool wants_flow(const Settings& view) {
  return view.gbuffer.contains(GBufferLayer::flow) || view.gbuffer.contains(GBufferLayer::flow_backward);
}

// The numbers of the frames. Throws if there are none, or too many.
std::vector<std::uint32_t> list_frames(const FrameRange& range, const std::optional<Animation>& animation, double fps);

// Repeats the one view for each of Tour::frames, if there are any. If the flow is wanted, gives each view of a
// turntable or a pose file its neighbours' cameras, which show the same time.
void arrange_in_time(const Tour& tour, const Scene& scene, std::vector<TourView>& views);

}  // namespace warpath
