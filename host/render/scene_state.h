// What a DeviceScene holds.
#pragma once

#include "host/backend/resident_ids.h"
#include "host/render/context_state.h"
#include "host/render/motion/moving_scene.h"
#include "host/render/tree_manager.h"

namespace warpath {

struct LearnedGuide;

struct DeviceScene::State {
  explicit State(const Context& owner) : context(owner) {}

  // If the source is `expendable`, its texels are freed as they are copied, and it is fit only to be destroyed.
  void compile(const Scene& source, const Lighting& light, bool expendable);

  // The original scene's hash if the edits have changed nothing, and else a hash of that and the edited parts.
  std::string hash() const;

  // Replaces the compiled materials, and neither `editable` nor the lights.
  void compile_materials(std::span<const Material> materials, std::span<const Bitmap> bitmaps, bool keep_textures);

  // Brings the compiled scene, and any camera that has a node, to the views' time. Throws if it cannot serve them.
  void pose(std::span<Settings> views);

  // Compiles the materials without culling, or with their own again. `editable` does not change.
  void suspend_culling(bool suspended);

  // Whether any material asks for culling.
  bool culls() const;

  Workload workload(const Settings& settings, std::size_t views = 1) const;

  // There is a launch for each of the first devices. Uploads to them what they lack of the scene, gives them the first
  // launch's tree, and adds the times and warnings of that to `rendering`. Returns their scenes.
  std::vector<ResidentScene*> prepare(std::span<const ChosenLaunch> launches, const Plan& plan, const Workload& work,
                                      Rendering& rendering, const TreeManager::MemoryCheck& check = {});

  Context context;
  CompiledScene compiled;
  double compile_seconds = 0;  // not yet reported by a render

  // The parts that can be edited: the materials, the lights and the dynamic instances, by rising index. Its bitmaps are
  // empty, and it has no meshes.
  Scene editable;
  std::map<std::size_t, std::size_t> editable_instances;  // from an index in the original Scene to one in `editable`
  float light_scale = 1;
  bool culling_suspended = false;

  std::vector<std::string> corrections;  // the original scene's
  std::string original_hash, original_editable_hash;
  mutable std::string known_hash;               // hash()'s result; empty after an edit
  std::string replaced_bitmaps_hash;            // empty while the bitmaps are the original ones
  std::map<std::string, std::string> lighting;  // as in Provenance::settings

  std::vector<std::unique_ptr<ResidentScene>> residents;    // by device; null until it is first used
  std::optional<ResidentIds> ids;                           // on the first device
  std::vector<std::shared_ptr<const LearnedGuide>> guides;  // by device, of the view that `guide_key` describes
  std::string guide_key;
  TreeManager trees{compiled, context.state().arena};
  std::unique_ptr<MovingScene> moving;  // null unless it is animated, or has worlds
};

}  // namespace warpath
