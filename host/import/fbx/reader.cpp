#include "host/import/fbx/reader.h"

#include "host/import/assimp/convert.h"
#include "host/import/assimp/import.h"
#include "host/import/common/lines.h"
#include "host/import/diagnose.h"
#include "host/import/fbx/cameras_and_lights.h"
#include "host/import/fbx/precheck.h"

namespace warpath::import::fbx {

Scene read(const std::filesystem::path& file, Warnings& warnings) {
  SharedBytes bytes = map_file(file);
  refuse_utf16(bytes.view);
  if (bytes.view.starts_with(byte_order_mark)) bytes.view.remove_prefix(byte_order_mark.size());
  precheck(bytes.view);
  const auto source = assimp::import_bytes(bytes.view, "fbx", warnings);
  const bool from_blender = assimp::generator_of(*source).starts_with("Blender");
  const auto dialect = from_blender ? assimp::MaterialDialect::blender_fbx : assimp::MaterialDialect::phong;
  const assimp::Hierarchy hierarchy(*source);
  Scene scene = assimp::convert_scene(*source, hierarchy, file.parent_path(), dialect, warnings);
  add_cameras_and_lights(*source, hierarchy, scene, warnings);
  return scene;
}

}  // namespace warpath::import::fbx
