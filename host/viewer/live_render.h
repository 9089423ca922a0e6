// A scene whose picture is refined a short step at a time, and begun again when its state changes.
#pragma once

#include <warpath/denoise.h>
#include <warpath/viewer.h>

namespace warpath::viewer {

// A camera that the page offers.
struct NamedCamera {
  Camera camera;
  Double3 target;  // what the page orbits
};

struct Frame {
  std::string jpeg;
  std::uint64_t samples = 0;  // 0 in a preview, which has fewer pixels
  bool is_finished = false;
  double mrays_per_s = 0;
  float exposure = 0;
};

class LiveRender {
 public:
  LiveRender(Context& context, const ViewerRequest& request, StagedScene staged);

  // The request's view, and then the file's cameras, as they stand at the request's time.
  const std::vector<NamedCamera>& cameras() const { return cameras_; }
  const Settings& settings() const { return settings_; }
  const ViewerState& first_state() const { return first_state_; }
  const std::optional<Animation>& animation() const { return animation_; }
  bool has_sky_map() const { return lighting_.sky_map.has_value(); }
  bool has_ground() const { return has_ground_; }

  // The first frame of a state comes quickly. A change of the display alone keeps the samples.
  Frame refine(const ViewerState& state);

  // The state's camera at the state's time, if the animation moves it. refine() must have accepted the state.
  std::optional<NamedCamera> animated_camera(const ViewerState& state) const;

  // Along the camera's axis. `x` and `y` run from 0 to 1, from the frame's top left.
  std::optional<double> depth_at(const ViewerState& state, double x, double y);

 private:
  Double3 target_of(const Camera& camera);
  Settings settings_of(const ViewerState& state) const;
  void use_sky(const ViewerState& state);
  Film trace(const Settings& settings, std::uint64_t first, std::uint64_t count);
  Frame preview(const ViewerState& state, Settings settings, double reduction);
  void add_samples(const ViewerState& state, const Settings& settings);
  Picture picture_of_mean(const ViewerState& state);
  Frame frame_of(const Picture& picture, std::uint64_t samples, bool is_finished) const;

  Context& context_;
  const ViewerRequest& request_;
  Settings settings_;
  Lighting lighting_;
  std::optional<Animation> animation_;
  bool has_ground_;
  std::vector<Camera> attached_;  // as `cameras_`, but with their nodes
  std::vector<NamedCamera> cameras_;
  ViewerState first_state_;
  DeviceScene scene_;
  std::string sky_;  // the one that `scene_` holds
  std::optional<Denoiser> denoiser_;

  std::optional<ViewerState> traced_;  // without its display
  Image mean_, denoised_;
  std::uint64_t samples_ = 0, denoised_samples_ = 0;
  double seconds_a_sample_ = 1e-6;  // of one pixel, as last measured
  double mrays_per_s_ = 0;
};

}  // namespace warpath::viewer
