#include "host/render/motion/animated_scene.h"

#include <algorithm>

#include <fmt/format.h>

#include "host/compile/motion/emitter_motion.h"
#include "host/compile/motion/placing.h"
#include "host/compile/update_scene.h"
#include "host/render/scene_state.h"
#include "host/scene/animation/frames.h"
#include "host/scene/animation/lights_at.h"
#include "host/scene/scene_hash.h"

namespace warpath {
namespace {

constexpr std::size_t camera_segments = 64;

// Lights that change while the shutter is open are compiled for this many instants, or for fewer if that would copy
// too many emitting triangles.
constexpr std::size_t most_instants = 64;
constexpr std::size_t least_instants = 8;
constexpr std::size_t max_copied_emitters = 1 << 20;

template <typename Object>
bool any_attached(const std::vector<Object>& objects) {
  return std::ranges::any_of(objects, [](const Object& object) { return object.node.has_value(); });
}

// By their indices in the geometry.
std::map<std::uint32_t, Instance> attached_instances(const DeviceScene::State& state) {
  std::map<std::uint32_t, Instance> attached;
  for (const auto& [index, edited] : state.editable_instances) {
    const Instance& instance = state.editable.instances[edited];
    if (instance.node) attached[state.compiled.geometry.dynamic_instances.at(index)] = instance;
  }
  return attached;
}

}  // namespace

AnimatedScene::AnimatedScene(DeviceScene::State& state, const Scene& source)
    : state_(state), animation_(*source.animation), deformers_(source, state.compiled.geometry) {
  state.compiled.geometry.deformed_corners = [this](std::uint32_t id) {
    return frame_ ? deformed_corners(*frame_, id, 0) : std::nullopt;
  };
}

void AnimatedScene::begin(std::span<Settings> views) {
  require_motion(views, true, 1);
  const Settings& first = views.front();
  FrameTiming timing{first.time, first.shutter};
  if (wants_flow(first) && !first.flow_holds_time) timing.flow_step = 1 / first.fps;
  if (std::exchange(timing_, timing) != timing) frame_.reset();
  pose_cameras(views);
}

void AnimatedScene::pose_cameras(std::span<Settings> views) const {
  std::map<double, Pose> poses;
  for (Settings& view : views) {
    if (!view.camera.node) continue;
    const Camera attached = view.camera;
    const auto after = [&](double seconds) {
      return poses.try_emplace(seconds, animation_, timing_.time + seconds).first->second.of(attached);
    };
    view.shutter_cameras.clear();
    for (std::size_t key = 1; timing_.shutter > 0 && key <= camera_segments; ++key)
      view.shutter_cameras.push_back(after(timing_.shutter * static_cast<double>(key) / camera_segments));
    if (timing_.flow_step) {
      view.next_camera = after(*timing_.flow_step);
      view.previous_camera = after(-*timing_.flow_step);
    }
    view.camera = after(0);
  }
}

void AnimatedScene::edited() {
  frame_.reset();
  materials_hash_.clear();
}

// Returns whether they have changed.
bool AnimatedScene::pose_materials() {
  if (!any_attached(state_.editable.materials)) return false;
  const Pose pose(animation_, timing_.time);
  Scene posed{.materials = state_.editable.materials};
  for (Material& material : posed.materials) {
    material = pose.of(material);
    material.cull_back_faces &= !state_.culling_suspended;
  }
  std::string hash = hash_of(posed);
  if (hash == materials_hash_) return false;
  materials_hash_.clear();
  // New materials may make the compiler look for overlaps again. It must see time 0 then too, not the frame before.
  const Pose start(animation_, 0);
  CompiledGeometry& geometry = state_.compiled.geometry;
  for (const auto& [index, instance] : attached_instances(state_))
    geometry.instances[index].placement = placement_in(start, instance, geometry, index);
  if (any_attached(state_.editable.lights)) replace_lights(state_.compiled, lights_at(0), state_.light_scale);
  state_.compile_materials(posed.materials, state_.editable.bitmaps, true);
  materials_hash_ = std::move(hash);
  return true;
}

std::vector<Light> AnimatedScene::lights_at(double time) const {
  return warpath::lights_at(Pose(animation_, time), state_.editable.lights);
}

// Absent if the triangle's mesh does not deform.
std::optional<Triangle> AnimatedScene::deformed_corners(const FrameKeys& frame, std::uint32_t id,
                                                        std::uint32_t key) const {
  const TriangleAttributes& triangle = state_.compiled.geometry.triangles[id];
  if (triangle.a >= deformers_.vertices.size()) return std::nullopt;
  const auto in_place = [](const auto& values) { return values.data(); };
  const DeformerView deformers = deformers_.view(in_place);
  const DeformerKeys keys = frame.deformers.view(in_place);
  const auto at = [&](std::uint32_t vertex) { return deformers.deform(vertex, keys, key).position; };
  return Triangle{at(triangle.a), at(triangle.b), at(triangle.c)};
}

void AnimatedScene::pose_lights(const FrameKeys& frame) {
  CompiledScene& compiled = state_.compiled;
  const auto corners = [&](std::uint32_t id) {
    std::vector<Triangle> all;
    for (std::uint32_t key = 0; key < frame.deformers.keys; ++key) {
      if (const std::optional<Triangle> posed = deformed_corners(frame, id, key)) all.push_back(*posed);
    }
    return all;
  };
  const auto placements = [&](std::size_t instance) {
    return std::vector<Placement>(frame.keys_of(instance).begin(), frame.keys_of(instance).end());
  };
  const auto compile = [&](const std::vector<Light>& lights) {
    return compile_lights(lights, state_.light_scale, compiled, {corners, placements});
  };
  const std::vector<Light> first = lights_at(timing_.time);
  replace_lights(compiled, compile(first));
  if (timing_.shutter == 0 || !any_attached(state_.editable.lights)) return;

  const std::size_t count =
      std::clamp(max_copied_emitters / (compiled.geometry.emitter_count + 1), least_instants, most_instants);
  std::vector<std::vector<Light>> all;
  all.reserve(count);
  for (std::size_t i = 0; i < count; ++i)
    all.push_back(
        lights_at(timing_.time + timing_.shutter * (static_cast<double>(i) + 0.5) / static_cast<double>(count)));
  const auto is_first = [hash = hash_of(Scene{.lights = first})](const std::vector<Light>& lights) {
    return hash_of(Scene{.lights = lights}) == hash;
  };
  if (std::ranges::all_of(all, is_first)) return;
  for (const std::vector<Light>& lights : all) instants_.push_back({std::make_shared<CompiledLights>(compile(lights))});
}

void AnimatedScene::update() {
  if (frame_) return;
  CompiledGeometry& geometry = state_.compiled.geometry;
  const bool has_new_materials = pose_materials();
  const std::map<std::uint32_t, Instance> attached = attached_instances(state_);
  FrameKeys frame = sample_frame(animation_, attached, deformers_, geometry, timing_);
  for (const auto& [index, instance] : attached) geometry.instances[index].placement = frame.placements[index];
  instants_.clear();
  if (has_new_materials || any_attached(state_.editable.lights) || has_dynamic_emitters(geometry)) pose_lights(frame);
  frame_ = std::move(frame);
  ++frames_;
}

bool AnimatedScene::blurs() const {
  if (!frame_) return false;
  return !instants_.empty() || frame_->deformers.keys > 1 ||
         frame_->placements.size() > state_.compiled.geometry.instances.size();
}

Features AnimatedScene::features() const {
  const bool deforms = frame_ && frame_->deformers.keys > 1;
  return (blurs() ? feature::motion_blur : 0) | (deforms ? feature::deformation_blur : 0) |
         features_of(instants_, state_.compiled);
}

bool AnimatedScene::has_other_light() const {
  const auto may_shine = [&](const Light& light) {
    return light.node && light.intensity != Float3{} && state_.light_scale > 0;
  };
  const auto may_glow = [](const Material& material) { return material.node && material.emission != Float3{}; };
  return std::ranges::any_of(state_.editable.lights, may_shine) ||
         std::ranges::any_of(state_.editable.materials, may_glow);
}

void AnimatedScene::place(std::size_t device) {
  ResidentScene& scene = *state_.residents[device];
  if (!residents_.contains(device)) residents_.emplace(device, Resident{{scene, deformers_}});
  Resident& resident = residents_.at(device);
  if (std::exchange(resident.frame, 0) != frames_ || !resident.animation.has_its_tree())
    resident.animation.move_to(*frame_);
  resident.frame = frames_;
  SceneMotion motion = resident.animation.motion();
  motion.blurs = blurs();
  motion.instants = static_cast<std::uint32_t>(instants_.size());
  resident.variants.apply(scene, motion, instants_);
}

std::map<std::string, std::string> AnimatedScene::describe() const {
  return {{"time", fmt::format("{}", timing_.time + 0.0)}, {"shutter", fmt::format("{}", timing_.shutter + 0.0)}};
}

}  // namespace warpath
