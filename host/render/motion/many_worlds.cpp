#include "host/render/motion/many_worlds.h"

#include <fmt/ranges.h>

#include "host/compile/motion/emitter_motion.h"
#include "host/compile/stages.h"
#include "host/render/frame_setup.h"
#include "host/render/scene_state.h"
#include "host/scene/animation/check_animation.h"
#include "host/scene/lights.h"
#include "host/scene/scene_hash.h"
#include "host/scene/validate.h"

namespace warpath {

ManyWorlds::ManyWorlds(DeviceScene::State& state)
    : state_(state), device_(state.context.state().first_device()), runner_(device_) {
  const CompiledGeometry& geometry = state.compiled.geometry;
  std::vector<Vec3> extents;
  for (const bvh::SourceInstance& instance : geometry.instances) {
    pose_of_.push_back(instance.dynamic ? posed_instances_++ : WorldInstance::not_posed);
    if (instance.dynamic) extents.push_back(geometry.mesh_extents[instance.mesh]);
  }
  require(posed_instances_ > 0, "the scene has no dynamic instance to pose; mark some dynamic before compiling");
  extents_.assign(device_, extents);
  fault_.reserve(device_, 1);
}

void ManyWorlds::check_poses(const PoseMatrix* poses, std::uint32_t count) const {
  std::uint32_t fault = 0;
  runner_.run([&](const bvh::gpu::Executor& executor) {
    executor.fill(fault_.data(), 1, 0);
    executor.run(count,
                 CheckPoses{poses, extents_.data(), posed_instances_, state_.compiled.geometry.origin, fault_.data()});
    fault = executor.read(fault_.data(), 1).front();
  });
  if (fault == 0) return;
  throw Error(fmt::format("pose {} of world {} is not finite, or takes its mesh beyond {:.1e}",
                          ~fault % posed_instances_, ~fault / posed_instances_, hidden_distance));
}

void ManyWorlds::set_poses(const DeviceArray& poses, void* stream) {
  const std::vector<std::int64_t>& shape = poses.shape;
  if (poses.type != ElementType::float32 || shape.size() != 4 || shape[0] < 1 || shape[1] != posed_instances_ ||
      shape[2] != 4 || shape[3] != 4 || !poses.data) {
    throw Error(
        fmt::format("the poses are [{}]; give float32 of [worlds,{},4,4]", fmt::join(shape, ","), posed_instances_));
  }
  if (const std::uint64_t most = DeviceScene::max_world_instances / pose_of_.size(); std::cmp_greater(shape[0], most))
    throw Error(fmt::format("{} worlds are past the limit of {} for a scene with so many instances", shape[0], most));
  require(!poses.gpu || poses.gpu == device_.gpu_index(),
          "the poses are on a GPU that is not the scene's first device");

  const auto worlds = static_cast<std::uint32_t>(shape[0]);
  const std::uint32_t count = worlds * posed_instances_;
  if (poses.gpu) device_.wait_for(stream);
  check_poses(incoming_.assign(device_, {static_cast<const PoseMatrix*>(poses.data.get()), count}), count);
  std::swap(poses_, incoming_);
  host_poses_.clear();
  ++version_;
  CompiledGeometry& geometry = state_.compiled.geometry;
  if (worlds != worlds_.size() || has_dynamic_emitters(geometry)) variants_.clear();
  worlds_.resize(worlds);
  // The host knows no world's poses, so it must not find a camera inside a posed solid.
  for (const auto& [index, compiled] : geometry.dynamic_instances)
    geometry.instances[compiled].placement = hidden_placement();
  for (auto& [device, resident] : residents_) {
    if (resident.worlds.has_its_tree()) build(resident, device);
  }
}

const std::vector<PoseMatrix>& ManyWorlds::host_poses() const {
  if (host_poses_.empty()) {
    std::vector<PoseMatrix> poses(std::size_t{count()} * posed_instances_);
    device_.copy(poses.data(), poses_.data(), std::span(poses).size_bytes());
    host_poses_ = std::move(poses);
  }
  return host_poses_;
}

void ManyWorlds::require_worlds(std::span<const std::uint32_t> worlds) const {
  for (const std::uint32_t world : worlds) require_within("the world", world, 0, count() - 1);
}

void ManyWorlds::set_sky(std::span<const std::uint32_t> worlds, const Lighting& lighting) {
  require_worlds(worlds);
  validate(lighting);
  const auto sky = std::make_shared<CompiledSky>(compile_sky(lighting));
  const std::string hash = hash_of_text(fmt::format("{}", warpath::describe(lighting)));
  for (const std::uint32_t world : worlds) {
    worlds_[world].sky = sky;
    worlds_[world].sky_hash = hash;
  }
  variants_.clear();
}

void ManyWorlds::set_lights(std::span<const std::uint32_t> worlds, std::vector<Light> lights, float light_scale) {
  require_worlds(worlds);
  validate(Lighting{.light_scale = light_scale});
  check_attached(lights, "light", 0);
  check_lights(lights);
  const std::string hash = fmt::format("{} x {}", hash_of(Scene{.lights = lights}), light_scale);
  const auto own = std::make_shared<OwnLights>(std::move(lights), light_scale);
  for (const std::uint32_t world : worlds) {
    worlds_[world].lights = own;
    worlds_[world].lights_hash = hash;
  }
  variants_.clear();
}

void ManyWorlds::share_sky() {
  for (World& world : worlds_) world = {.lights = world.lights, .lights_hash = world.lights_hash};
  variants_.clear();
}

void ManyWorlds::share_lights() {
  for (World& world : worlds_) world = {.sky = world.sky, .sky_hash = world.sky_hash};
  variants_.clear();
}

// The world's own lights and its emitters, at its poses.
std::shared_ptr<const CompiledLights> ManyWorlds::lights_of(std::uint32_t world) const {
  const CompiledGeometry& geometry = state_.compiled.geometry;
  const auto placements = [&](std::size_t instance) {
    const std::uint32_t pose = pose_of_[instance];
    return std::vector{pose == WorldInstance::not_posed
                           ? geometry.instances[instance].placement
                           : placement_of_pose(host_poses()[world * posed_instances_ + pose], geometry.origin)};
  };
  const OwnLights* own = worlds_[world].lights.get();
  return std::make_shared<CompiledLights>(compile_lights(own != nullptr ? own->lights : state_.editable.lights,
                                                         own != nullptr ? own->scale : state_.light_scale,
                                                         state_.compiled, {.placements = placements}));
}

void ManyWorlds::update() {
  if (!variants_.empty()) return;
  const bool emitters_move = has_dynamic_emitters(state_.compiled.geometry);
  std::vector<SceneVariant> variants(count());
  // Worlds with the same lights share a light tree, unless their poses move emitters.
  std::vector<std::uint32_t> firsts(count());
  std::map<const OwnLights*, std::uint32_t> first_with;
  for (std::uint32_t world = 0; world < count(); ++world)
    firsts[world] = emitters_move ? world : first_with.try_emplace(worlds_[world].lights.get(), world).first->second;
  if (emitters_move) host_poses();
  tbb::parallel_for(std::uint32_t{0}, count(), [&](std::uint32_t world) {
    if (firsts[world] == world && (emitters_move || worlds_[world].lights)) variants[world].lights = lights_of(world);
  });
  for (std::uint32_t world = 0; world < count(); ++world)
    variants[world] = {variants[firsts[world]].lights, worlds_[world].sky};
  variants_ = std::move(variants);
}

Features ManyWorlds::features() const { return features_of(variants_, state_.compiled); }

bool ManyWorlds::has_other_light() const {
  return std::ranges::any_of(worlds_, [](const World& world) { return world.sky || world.lights; });
}

void ManyWorlds::build(Resident& resident, std::size_t device) {
  resident.version = 0;
  Device& target = state_.residents[device]->device();
  resident.worlds.build(device == 0 ? poses_.data() : resident.poses.assign(target, host_poses()), count());
  resident.version = version_;
}

void ManyWorlds::place(std::size_t device) {
  ResidentScene& scene = *state_.residents[device];
  Resident& resident = residents_.try_emplace(device, ResidentWorlds(scene)).first->second;
  if (resident.version != version_ || !resident.worlds.has_its_tree()) build(resident, device);
  resident.variants.apply(scene, {}, variants_, [&](std::uint32_t world) { return resident.worlds.tree_of(world); });
}

std::map<std::string, std::string> ManyWorlds::describe() const {
  const std::span poses = host_poses();
  std::string all = hash_of_text({reinterpret_cast<const char*>(poses.data()), poses.size_bytes()});
  for (const World& world : worlds_) all += world.sky_hash + ',' + world.lights_hash + ';';
  return {{"worlds", fmt::format("{} {}", count(), hash_of_text(all))}};
}

}  // namespace warpath
