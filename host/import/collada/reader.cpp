#include "host/import/collada/reader.h"

#include "host/import/assimp/animation.h"
#include "host/import/assimp/convert.h"
#include "host/import/assimp/import.h"
#include "host/import/collada/document.h"
#include "host/import/common/cameras_and_lights.h"

namespace warpath::import::collada {

Scene read(const std::filesystem::path& file, LoadContext& context) {
  const PreparedDocument document = prepare_document(map_file(file).view, context.options, context.warnings);
  const auto source =
      assimp::import_file({std::filesystem::path(file).replace_extension(".dae"), document.text, true}, context);
  const assimp::Hierarchy hierarchy(*source);
  std::optional<assimp::Clip> clip;
  if (document.clip) {
    clip = assimp::read_clip(*source, hierarchy, document.clips[*document.clip],
                             {source->mAnimations, source->mNumAnimations}, context.warnings);
  }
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
