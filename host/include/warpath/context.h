// Rendering many scenes and many views, with three objects of different lifetimes:
//
//   Context      for the process        the devices, their streams and memory pools, and compiled kernels
//   DeviceScene  for an asset           geometry, instances, materials, lights and sky
//   Film         for a batch of views   the integer sums, from which images and pictures are developed
//
// Use a Context, with its scenes and films, from one thread at a time. They may be destroyed in any order. No call
// changes the calling thread's current GPU. In a team (see team.h), every rank makes the same calls.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <warpath/device.h>
#include <warpath/frames.h>
#include <warpath/picture.h>
#include <warpath/plan.h>
#include <warpath/settings.h>

namespace warpath {

class DeviceScene;
class Film;

// Of the first device, in bytes. Memory that waits in the pool is not counted.
struct MemoryUse {
  std::uint64_t used = 0;
  std::uint64_t peak = 0;
};

// Copies share the same devices.
class Context {
 public:
  struct State;

  // Returns at once, and starts the devices on another thread. The first call that needs them waits, and throws if
  // they cannot be used.
  explicit Context(const DeviceChoice& choice = {});
  explicit Context(std::shared_ptr<State> state);  // for backends

  const DeviceChoice& choice() const;

  // Several kinds are joined by " + ".
  std::string device_name() const;

  // Why the CPU was taken though a GPU was preferred; else empty.
  const std::string& fallback_reason() const;

  MemoryUse memory() const;

  // CUDA's index of the first device, which holds Film::frames(); absent for the CPU.
  std::optional<int> gpu() const;

  // Replaces the film's samples. All its views are traced in the same launches, and each gets the bits that it would
  // get alone. The result's image has the first view's size and provenance but no channels; take those from the film.
  //
  // An animated scene is first brought to the views' time. The devices deform its meshes and refit their trees.
  //
  // Plan::resume and Plan::noise_target need a film of one view. The plan's image callbacks get each view in turn.
  Rendering render(DeviceScene& scene, Film& film, const Plan& plan = {});

  State& state() const { return *state_; }  // for backends

 private:
  std::shared_ptr<State> state_;
};

// A compiled scene. Each part is uploaded by the first render that needs it.
//
// After any of the setters, a render has the pixels that a new DeviceScene of the edited Scene and Lighting would give.
// A setter that refuses its arguments changes nothing.
class DeviceScene {
 public:
  struct State;

  static constexpr std::uint64_t max_world_instances = std::uint64_t{1} << 24;  // over all worlds

  // Keeps no reference to the scene or the lighting.
  DeviceScene(const Context& context, const Scene& scene, const Lighting& lighting);
  // Frees the scene as soon as it is compiled.
  DeviceScene(const Context& context, Scene&& scene, const Lighting& lighting);
  DeviceScene(DeviceScene&&) noexcept;
  DeviceScene& operator=(DeviceScene&&) noexcept;
  ~DeviceScene();

  // The stored triangles: a mesh counts once, however many instances it has.
  std::uint64_t triangles() const;

  // Takes every field of `lighting` but `light_scale`.
  void set_sky(const Lighting& lighting);

  // As Lighting::sky_rotation. Nothing is compiled or uploaded.
  void set_sky_rotation(float degrees);

  // As Scene::lights and Lighting::light_scale.
  void set_lights(std::vector<Light> lights, float light_scale = 1);

  // As many materials as the scene has. Their textures must be unchanged, and stay on the device. If a material starts
  // or stops emitting, or gains or loses alpha, glass or a coating, the tree is built again.
  void set_materials(std::vector<Material> materials);

  // The same with any textures, which refer to `bitmaps`. These replace all of the scene's bitmaps.
  void set_materials(std::vector<Material> materials, std::vector<Bitmap> bitmaps);

  // The keys are indices in Scene::instances, of instances that are `dynamic`. Only the top of the tree is built again.
  void set_transforms(const std::map<std::size_t, Transform>& transforms);

  // Makes the scene many worlds, which share its meshes, materials and other instances. Settings::world chooses one for
  // each view. `poses` is [worlds, instances, 4, 4] float32, on the host or on the first device: a to-world matrix for
  // each `dynamic` instance, by rising index. The last row is not read, and a singular matrix hides its instance.
  //
  // The poses are copied after the work that is now queued on `stream`, a cudaStream_t, and the device builds each
  // world's top level. The scene must have no animation, and set_transforms() is refused from then on.
  void set_worlds(const DeviceArray& poses, void* stream = nullptr);

  // 1 before set_worlds().
  std::uint32_t worlds() const;

  // These give some worlds a sky or lights of their own, until set_sky() or set_lights() sets those of all.
  void set_world_sky(std::span<const std::uint32_t> worlds, const Lighting& lighting);
  void set_world_lights(std::span<const std::uint32_t> worlds, std::vector<Light> lights, float light_scale = 1);

  // What `tuning` would launch now on the first device, on the tree of Plan::benchmark. Throws, with the reason, if it
  // cannot run.
  LaunchReport resolve(const Settings& settings, const Tuning& tuning);

  State& state() const { return *state_; }  // for backends

 private:
  std::unique_ptr<State> state_;
};

// The sums of one or more views. It takes its memory from the context's pool when it is rendered.
class Film {
 public:
  struct State;

  // The views may differ only in their cameras, aperture, focus distance, seed and world. Together they have at most
  // Settings::max_pixels.
  Film(const Context& context, std::vector<Settings> views);
  Film(Film&&) noexcept;
  Film& operator=(Film&&) noexcept;
  ~Film();

  // Whether two views can be on one film.
  static bool can_share(const Settings& first, const Settings& second);

  std::size_t views() const;

  // These develop a view of the last render on the device, and copy only the result. If several devices or ranks shared
  // the render, their sums are added and developed on the host, and only rank 0 gets pixels.
  Image image(std::size_t view = 0, bool keep_sums = false) const;
  Picture picture(std::size_t view = 0, const Display& display = {}) const;

  // Develops all views at once, with the bits of image() and picture(), and leaves them on the first device. Returns
  // when they are complete. In a team, only rank 0 gets any.
  Frames frames(const FrameRequest& request = {}) const;

  State& state() const { return *state_; }  // for backends

 private:
  std::unique_ptr<State> state_;
};

}  // namespace warpath
