// Renderer: one scene on its own devices, for programs that need no more. context.h serves many scenes and views.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <warpath/context.h>
#include <warpath/device.h>
#include <warpath/image.h>
#include <warpath/settings.h>

namespace warpath {

// One timed render, for a sweep.
struct Trial {
  LaunchReport launch;
  std::uint64_t samples = 0;
  std::uint64_t rays = 0;
  double seconds = 0;
  double idle_tail = 0;    // the share of the time for which resident warps had ended or were waiting for others
  std::string pixel_hash;  // as of render() with the same settings and samples
};

// The share of a warp's 32 lanes that had work in a step, averaged over the steps.
struct LaneUse {
  double nodes = 0;
  double triangles = 0;
  double traversal = 0;  // over both kinds of step
  double shading = 0;
};

// Starts the chosen devices on another thread, as a Context does, so create it before loading the scene. The Renderer
// that takes it throws if they cannot be used.
class StartingDevices {
 public:
  struct Start;

  explicit StartingDevices(const DeviceChoice& choice);
  explicit StartingDevices(std::unique_ptr<Start> start);  // for backends
  StartingDevices(StartingDevices&&) noexcept;
  ~StartingDevices();

 private:
  friend class Renderer;
  std::unique_ptr<Start> start_;
};

// A Context with one DeviceScene. Trials and resolve() use only the first device.
class Renderer {
 public:
  // Keeps no reference to its arguments.
  Renderer(const Scene& scene, const Lighting& lighting, const DeviceChoice& device = {});
  // Frees the scene as soon as it is compiled.
  Renderer(Scene&& scene, const Lighting& lighting, StartingDevices devices);
  Renderer(Renderer&&) noexcept;
  Renderer& operator=(Renderer&&) noexcept;
  ~Renderer();

  // Several kinds are joined by " + ".
  std::string device_name() const;

  // Why the CPU was taken though a GPU was preferred; else empty.
  const std::string& fallback_reason() const;

  // The stored triangles: a mesh counts once, however many instances it has.
  std::uint64_t triangles() const;

  Rendering render(const Settings& settings, const Plan& plan = {});

  // Compiles the kernel that `tuning` needs for this scene, if it needs one: in the background, unless `wait` is set.
  void precompile(const Settings& settings, const Tuning& tuning, bool wait);

  // What `tuning` would launch under Plan::benchmark. Throws, with the reason, if it cannot be launched.
  LaunchReport resolve(const Settings& settings, const Tuning& tuning);

  // The values of `tuning.registers` that are worth trying, with the rest of `tuning` as it is. Empty on the CPU.
  std::vector<int> register_caps(const Settings& settings, const Tuning& tuning);

  // Trials keep the trees that they build, so that repeating one costs only its launches. The caller warms up.
  Trial time_trial(const Settings& settings, const Tuning& tuning, std::uint64_t samples);

  // From a counting build of the kernel, which needs no profiler. Absent on the CPU, which has no lanes.
  std::optional<LaneUse> count_lanes(const Settings& settings, const Tuning& tuning, std::uint64_t samples);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace warpath
