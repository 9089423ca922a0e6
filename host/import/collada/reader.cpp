#include "host/import/collada/reader.h"

#include "host/import/assimp/convert.h"
#include "host/import/assimp/import.h"
#include "host/import/collada/document.h"
#include "host/import/common/cameras_and_lights.h"

namespace warpath::import::collada {

Scene read(const std::filesystem::path& file, LoadContext& context) {
  const PreparedDocument document = prepare_document(map_file(file).view, context.warnings);
  const auto source =
      assimp::import_file({std::filesystem::path(file).replace_extension(".dae"), document.text, true}, context);
  const assimp::Hierarchy hierarchy(*source);
  Scene scene = assimp::convert_scene(*source, hierarchy, file.parent_path(), assimp::MaterialDialect::phong, context);
  for (const auto& [node, to_world, hidden] : hierarchy.nodes) {
    const std::string name = node->mName.C_Str();
    if (document.cameras.contains(name)) scene.cameras.push_back(to_world_space(document.cameras.at(name), to_world));
    if (document.lights.contains(name)) scene.lights.push_back(to_world_space(document.lights.at(name), to_world));
  }
  return scene;
}

}  // namespace warpath::import::collada
