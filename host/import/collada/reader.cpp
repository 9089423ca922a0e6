#include "host/import/collada/reader.h"

#include <span>
#include <utility>

#include "host/import/assimp/animation.h"
#include "host/import/assimp/convert.h"
#include "host/import/assimp/import.h"
#include "host/import/collada/document.h"
#include "host/import/common/cameras_and_lights.h"
#include "host/import/limits.h"

namespace warpath::import::collada {
namespace {

// Every copy that an <instance_node> makes of a node moves with it.
void add_chains(const Motion& motion, const assimp::Hierarchy& hierarchy, std::vector<SourceNode>& nodes) {
  std::uint64_t numbers = 0;
  for (const auto& [id, chain] : motion.chains) {
    for (const std::size_t node : hierarchy.named(id)) {
      std::optional<std::uint32_t> parent = nodes[node].own.parent;
      for (const AnimationNode& link : std::span(chain).first(chain.size() - 1)) {
        for (const AnimationTrack& track : link.tracks) key_limit.check(numbers += track.values.size());
        nodes.push_back({link});
        nodes.back().own.parent = std::exchange(parent, nodes.size() - 1);
      }
      nodes[node].own = {.parent = parent, .matrix = chain.back().matrix};
    }
  }
}

}  // namespace

Scene read(const std::filesystem::path& file, LoadContext& context) {
  const PreparedDocument document = prepare_document(map_file(file).view, context.options, context.warnings);
  const auto source =
      assimp::import_file({std::filesystem::path(file).replace_extension(".dae"), document.text, true}, context);
  assimp::Hierarchy hierarchy(*source);
  assimp::Clip::Source rig = document.clip ? assimp::read_rig(*source, hierarchy) : assimp::Clip::Source{};
  apply_morphs(document.morphs, document.motion.weights, *source, hierarchy, rig, context.warnings);
  add_chains(document.motion, hierarchy, rig.nodes);
  std::optional<assimp::Clip> clip;
  if (document.clip) clip.emplace(document.clips[*document.clip], std::move(rig));
  Scene scene =
      assimp::convert_scene(*source, hierarchy, clip, file.parent_path(), assimp::MaterialDialect::phong, context);
  for (std::size_t node = 0; node < hierarchy.nodes.size(); ++node) {
    const auto place = [&](const auto& object) {
      const auto in_world = to_world_space(object, hierarchy.nodes[node].to_world);
      return clip ? clip->place(object, in_world, node) : in_world;
    };
    const std::string name = hierarchy.nodes[node].node->mName.C_Str();
    if (document.cameras.contains(name)) scene.cameras.push_back(place(document.cameras.at(name)));
    if (document.lights.contains(name)) scene.lights.push_back(place(document.lights.at(name)));
  }
  scene.clips = document.clips;
  if (clip) scene.animation = clip->finish();
  return scene;
}

}  // namespace warpath::import::collada
