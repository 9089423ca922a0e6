#include <algorithm>

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <warpath/error.h>

#include "host/compile/stages.h"
#include "host/compile/update_scene.h"
#include "host/render/frame_setup.h"
#include "host/render/motion/animated_scene.h"
#include "host/render/motion/many_worlds.h"
#include "host/render/scene_state.h"
#include "host/scene/animation/check_animation.h"
#include "host/scene/check_scene.h"
#include "host/scene/material_fields.h"
#include "host/scene/scene_hash.h"
#include "host/scene/validate.h"
#include "host/system/concurrently.h"
#include "host/system/stopwatch.h"

namespace warpath {
namespace {

bool same_texture(const std::optional<Texture>* first, const std::optional<Texture>* second) {
  const auto fields = [](const Texture& t) {
    return std::tie(t.bitmap, t.wrap_u, t.wrap_v, t.nearest, t.uv_set, t.uv_transform);
  };
  return *first && *second ? fields(**first) == fields(**second) : first->has_value() == second->has_value();
}

void require_same_count(const std::vector<Material>& materials, const Scene& scene) {
  if (materials.size() == scene.materials.size()) return;
  throw Error(fmt::format("{} materials were given for a scene that has {}", materials.size(), scene.materials.size()));
}

// A vector cannot give back a part of its memory, but the system can take the whole pages in it. They then read as 0.
void free_pages(std::span<const std::byte> bytes) {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  void* start = const_cast<std::byte*>(bytes.data());
  std::size_t size = bytes.size();
  if (std::align(page, page, start, size) != nullptr) madvise(start, size / page * page, MADV_DONTNEED);
}

// Runs `work` on the context's threads, and counts its time towards the next render's.
void compile_part(DeviceScene::State& state, const std::function<void()>& work) {
  const Stopwatch stopwatch;
  state.known_hash.clear();
  state.context.state().arena.execute(work);
  if (state.moving) state.moving->edited();
  state.compile_seconds += stopwatch.seconds();
}

ManyWorlds* worlds_of(const DeviceScene::State& state) { return dynamic_cast<ManyWorlds*>(state.moving.get()); }

ManyWorlds& require_worlds(const DeviceScene::State& state) {
  require(worlds_of(state) != nullptr, "the scene has no worlds yet; give it their poses first");
  return *worlds_of(state);
}

std::size_t count_nodes(const DeviceScene::State& state) {
  const auto* animated = dynamic_cast<const AnimatedScene*>(state.moving.get());
  return animated != nullptr ? animated->nodes() : 0;
}

// Counts its time towards the next render's.
void update_motion(DeviceScene::State& state) {
  const Stopwatch stopwatch;
  state.context.state().arena.execute([&] { state.moving->update(); });
  state.compile_seconds += stopwatch.seconds();
}

void apply_materials(DeviceScene::State& state, std::vector<Material> materials, std::span<const Bitmap> bitmaps,
                     bool keep_textures) {
  check_attached(materials, "material", count_nodes(state));
  check_media(materials, state.compiled.volumes.records.size());
  compile_part(state, [&] {
    state.compile_materials(materials, bitmaps, keep_textures);
    replace_lights(state.compiled, state.editable.lights, state.light_scale);
  });
  state.editable.materials = std::move(materials);
  state.culling_suspended = false;
}

}  // namespace

void DeviceScene::State::compile(const Scene& source, const Lighting& light, bool expendable) {
  validate(light);
  std::future<void> hashing = std::async(std::launch::async, [&] {
    editable = {
        .materials = source.materials, .bitmaps = std::vector<Bitmap>(source.bitmaps.size()), .lights = source.lights};
    for (std::size_t index = 0; index < source.instances.size(); ++index) {
      if (!source.instances[index].dynamic) continue;
      editable_instances[index] = editable.instances.size();
      editable.instances.push_back(source.instances[index]);
    }
    original_hash = hash_of(source);
    original_editable_hash = hash_of(editable);
    lighting = describe(light);
  });
  const TexelsCopied free_texels = [&](std::span<const std::byte> texels) {
    hashing.wait();
    free_pages(texels);
  };
  compile_part(*this, [&] {
    compiled = compile_scene(source, light, expendable ? free_texels : nullptr);
    hashing.get();
    if (source.animation) moving = std::make_unique<AnimatedScene>(*this, source);
  });
  light_scale = light.light_scale;
  corrections = source.corrections;
}

void DeviceScene::State::compile_materials(std::span<const Material> materials, std::span<const Bitmap> bitmaps,
                                           bool keep_textures) {
  CompiledMaterials replacement = warpath::compile_materials(materials, bitmaps, compiled.materials.used);
  if (changes_triangles(compiled, replacement)) trees.discard(residents);
  replace_materials(compiled, std::move(replacement), keep_textures);
}

void DeviceScene::State::pose(std::span<Settings> views) {
  if (!moving) return require_motion(views, false, 1);
  require(views.front().shading_version > 1,
          "`Settings::shading_version` 1 cannot render animation or worlds; leave it out");
  moving->begin(views);
  update_motion(*this);
}

std::string DeviceScene::State::hash() const {
  if (!known_hash.empty()) return known_hash;
  const std::string edited = hash_of(editable) + replaced_bitmaps_hash;
  return known_hash = edited == original_editable_hash ? original_hash : hash_of_text(original_hash + edited);
}

void DeviceScene::State::suspend_culling(bool suspended) {
  if (suspended == culling_suspended) return;
  std::vector<Material> own = editable.materials;
  std::vector<Material> materials = own;
  for (Material& material : materials) material.cull_back_faces &= !suspended;
  apply_materials(*this, std::move(materials), editable.bitmaps, true);
  editable.materials = std::move(own);
  culling_suspended = suspended;
}

bool DeviceScene::State::culls() const { return std::ranges::any_of(editable.materials, &Material::cull_back_faces); }

Workload DeviceScene::State::workload(const Settings& settings, std::size_t views) const {
  const Crop window = window_of(settings);
  const bool has_layers = settings.transparent || !settings.layers.empty();
  return {compiled.features | (moving ? moving->features() : 0) | (has_layers ? feature::layers : 0) |
              features_of_view(settings),
          compiled.geometry.triangles.size(), compiled.lights.nodes.size(),
          std::uint64_t{window.width} * window.height * views, context.state().threads};
}

std::vector<ResidentScene*> DeviceScene::State::prepare(std::span<const ChosenLaunch> launches, const Plan& plan,
                                                        const Workload& work, Rendering& rendering,
                                                        const TreeManager::MemoryCheck& check) {
  if (moving) {
    require(launches[0].report.layout == TreeLayout::bvh4, "a scene that moves needs `Tuning::layout` bvh4");
    update_motion(*this);
  }
  const Stopwatch uploading;
  const auto& devices = context.state().devices();
  std::vector<ResidentScene*> scenes(launches.size());
  run_concurrently(scenes.size(), [&](std::size_t at) {
    if (residents[at]) {
      residents[at]->update();
    } else {
      residents[at] = std::make_unique<ResidentScene>(*devices[at], compiled);
    }
    scenes[at] = residents[at].get();
  });
  rendering.upload_seconds = uploading.seconds();
  TreeManager::Outcome outcome;
  if (moving) {
    // With its builder named, no other tree is built in the background.
    outcome =
        trees.provide(scenes, launches[0].report, {.tuning = {.builder = launches[0].report.builder}}, work, check);
    const Stopwatch placing;
    for (std::size_t at = 0; at < scenes.size(); ++at) context.state().arena.execute([&] { moving->place(at); });
    outcome.build_seconds += placing.seconds();
  } else {
    outcome = trees.provide(scenes, launches[0].report, plan, work, check);
  }
  rendering.build_seconds = outcome.build_seconds + std::exchange(compile_seconds, 0);
  rendering.upload_seconds += outcome.upload_seconds;
  if (!outcome.warning.empty()) rendering.warnings.push_back(outcome.warning);
  return scenes;
}

DeviceScene::DeviceScene(const Context& context, const Scene& scene, const Lighting& lighting)
    : state_(std::make_unique<State>(context)) {
  together(context.state().team(), [&] {
    state_->compile(scene, lighting, false);
    state_->residents.resize(context.state().devices().size());
  });
}

DeviceScene::DeviceScene(const Context& context, Scene&& scene, const Lighting& lighting)
    : state_(std::make_unique<State>(context)) {
  together(context.state().team(), [&] {
    state_->compile(std::exchange(scene, {}), lighting, true);
    state_->residents.resize(context.state().devices().size());
  });
}

DeviceScene::DeviceScene(DeviceScene&&) noexcept = default;
DeviceScene& DeviceScene::operator=(DeviceScene&&) noexcept = default;
DeviceScene::~DeviceScene() = default;

std::uint64_t DeviceScene::triangles() const { return state_->compiled.geometry.distinct_triangles; }

void DeviceScene::set_sky(const Lighting& lighting) {
  validate(lighting);
  compile_part(*state_, [&] { replace_sky(state_->compiled, lighting); });
  if (ManyWorlds* worlds = worlds_of(*state_)) worlds->share_sky();
  state_->lighting = describe(lighting);
  record_light_scale(state_->lighting, state_->light_scale);
}

void DeviceScene::set_sky_rotation(float degrees) {
  validate(Lighting{.sky_rotation = degrees});
  state_->compiled.sky.rotation = turns_of(degrees);
  record_sky_rotation(state_->lighting, degrees);
}

void DeviceScene::set_lights(std::vector<Light> lights, float light_scale) {
  validate(Lighting{.light_scale = light_scale});
  check_attached(lights, "light", count_nodes(*state_));
  compile_part(*state_, [&] { replace_lights(state_->compiled, lights, light_scale); });
  if (ManyWorlds* worlds = worlds_of(*state_)) worlds->share_lights();
  state_->editable.lights = std::move(lights);
  state_->light_scale = light_scale;
  record_light_scale(state_->lighting, light_scale);
}

void DeviceScene::set_materials(std::vector<Material> materials) {
  const Scene& editable = state_->editable;
  require_same_count(materials, editable);
  for (std::size_t index = 0; index < materials.size(); ++index) {
    if (std::ranges::equal(texture_slots(materials[index]), texture_slots(editable.materials[index]), same_texture))
      continue;
    throw Error(fmt::format("material {} has other textures than before; give the bitmaps too", index));
  }
  apply_materials(*state_, std::move(materials), editable.bitmaps, true);
}

void DeviceScene::set_materials(std::vector<Material> materials, std::vector<Bitmap> bitmaps) {
  require_same_count(materials, state_->editable);
  const std::vector<Bitmap> given = std::move(bitmaps);
  check_textures(materials, given);
  apply_materials(*state_, std::move(materials), given, false);
  state_->editable.bitmaps.resize(given.size());
  state_->replaced_bitmaps_hash.clear();
  for (const Bitmap& bitmap : given) state_->replaced_bitmaps_hash += hash_of(bitmap);
}

void DeviceScene::set_transforms(const std::map<std::size_t, Transform>& transforms) {
  if (transforms.empty()) return;
  State& state = *state_;
  require(worlds_of(state) == nullptr, "the scene has worlds, so give new poses for them all");
  compile_part(state, [&] {
    replace_transforms(state.compiled, transforms);
    for (const auto& [index, transform] : transforms)
      state.editable.instances[state.editable_instances.at(index)].to_world = transform;
    if (state.compiled.geometry.emitter_count > 0)
      replace_lights(state.compiled, state.editable.lights, state.light_scale);
    if (!state.moving) state.trees.move_instances(state.residents);
  });
}

void DeviceScene::set_worlds(const DeviceArray& poses, void* stream) {
  State& state = *state_;
  require(!state.moving || worlds_of(state) != nullptr,
          "an animated scene cannot have worlds; make it still with scene_at()");
  std::unique_ptr<ManyWorlds> first = state.moving ? nullptr : std::make_unique<ManyWorlds>(state);
  ManyWorlds& worlds = first ? *first : *worlds_of(state);
  state.context.state().arena.execute([&] { worlds.set_poses(poses, stream); });
  if (first) state.moving = std::move(first);
}

std::uint32_t DeviceScene::worlds() const { return worlds_of(*state_) != nullptr ? worlds_of(*state_)->count() : 1; }

void DeviceScene::set_world_sky(std::span<const std::uint32_t> worlds, const Lighting& lighting) {
  compile_part(*state_, [&] { require_worlds(*state_).set_sky(worlds, lighting); });
}

void DeviceScene::set_world_lights(std::span<const std::uint32_t> worlds, std::vector<Light> lights,
                                   float light_scale) {
  require_worlds(*state_).set_lights(worlds, std::move(lights), light_scale);
}

LaunchReport DeviceScene::resolve(const Settings& settings, const Tuning& tuning) {
  const Plan plan{.samples = 1, .tuning = tuning, .benchmark = true};
  validate(settings);
  validate(plan);
  return choose_launch(state_->context.state().first_device(), plan, state_->workload(settings), false).report;
}

}  // namespace warpath
