// A page on the loopback address, where a scene's picture refines while its viewer moves the camera.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include <warpath/request.h>

namespace warpath {

// What the page shows, as changes to the request's scene.
struct ViewerState {
  // Of these, either `camera`; or `eye`, `target`, `up` and one of `fov` and `orthographic_height`; or none.
  std::optional<std::size_t> camera;
  std::optional<Double3> eye, target, up;
  std::optional<double> fov, orthographic_height;

  double aperture = 0;
  double focus_distance = 1;
  std::string sky;  // "neutral", "studio", "none", or empty for the request's
  float sky_rotation = 0;
  std::optional<float> exposure;
  ToneMap tone_map = ToneMap::neutral;
  std::optional<GBufferLayer> layer;  // shown in place of the colours
  bool denoise = false;
  double time = 0;  // of an animated scene

  bool operator==(const ViewerState&) const = default;
};

struct ViewerRequest {
  SceneRequest scene;              // without a tour or a crop
  std::uint64_t samples = 1024;    // at which a picture is finished
  std::optional<Display> display;  // else the default, or `unlit_display`
  bool denoise = false;            // at the start
  Tuning tuning;
  std::uint16_t port = 8642;  // 0 takes a free one

  // The command that renders this state, for the page to copy. It and `rename` run on the server's threads.
  std::function<std::string(const ViewerState&)> command_of;
  std::function<std::string(std::string_view)> rename;  // rewrites an error for the page, as rename_settings() does

  // These run on the calling thread. The URL holds the token that every request needs.
  std::function<void(const StagedScene&)> on_load;
  std::function<void(const std::string& url)> on_listening;
  std::function<bool()> cancelled;  // several times a second
};

// Serves the page until it is cancelled. It renders only while a page asks for frames.
void run_viewer(Context& context, const ViewerRequest& request);

}  // namespace warpath
