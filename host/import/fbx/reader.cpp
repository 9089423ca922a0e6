#include "host/import/fbx/reader.h"

#include <algorithm>

#include "host/import/assimp/convert.h"
#include "host/import/assimp/import.h"
#include "host/import/common/lines.h"
#include "host/import/diagnose.h"
#include "host/import/fbx/animation.h"
#include "host/import/fbx/cameras_and_lights.h"
#include "host/import/fbx/pose.h"
#include "host/import/fbx/precheck.h"

namespace warpath::import::fbx {
namespace {

// Only a whole binary file ends in these bytes.
constexpr std::string_view binary_footer = "\xF8\x5A\x8C\x6A\xDE\xF5\xD9\x7E\xEC\xE9\x0C\xE3\x75\x8F\x29\x0B";

// Assimp passes over NURBS and subdivision without a word.
void report_curved_surfaces(const Document& document, Warnings& warnings) {
  constexpr double smooth_preview = 2;  // and above, among the values of `Smoothness`
  bool has_meshes = false;
  std::uint64_t nurbs = 0;
  std::uint64_t subdivided = 0;
  for (const auto& [id, object] : document.objects()) {
    if (object.kind != "Geometry") continue;
    has_meshes |= object.type == "Mesh";
    nurbs += is_one_of(object.type, {"Nurbs", "NurbsSurface", "Patch"}) ? 1 : 0;
    subdivided += object.record("Smoothness").field(0).number >= smooth_preview ? 1 : 0;
  }
  if (nurbs > 0 && !has_meshes) {
    throw Error("it has only NURBS surfaces, which are not read; convert them to meshes and export it again");
  }
  warnings.add_count("NURBS surfaces ignored", nurbs);
  warnings.add_count("subdivision surfaces drawn as their control meshes", subdivided);
}

}  // namespace

Scene read(const std::filesystem::path& file, LoadContext& context) {
  SharedBytes bytes = map_file(file);
  refuse_utf16(bytes.view);
  if (bytes.view.starts_with(byte_order_mark)) bytes.view.remove_prefix(byte_order_mark.size());
  precheck(bytes.view);
  const Document document(bytes.view);
  report_curved_surfaces(document, context.warnings);
  const auto source = assimp::import_file({file, bytes.view, bytes.view.ends_with(binary_footer)}, context);
  const bool from_blender = assimp::generator_of(*source).starts_with("Blender");
  const auto dialect = from_blender ? assimp::MaterialDialect::blender_fbx : assimp::MaterialDialect::phong;
  assimp::Hierarchy hierarchy(*source);
  const ModelTree tree = apply_pose(document, *source, hierarchy, context.warnings);
  const std::vector<AnimationClip> clips = list_clips(document);
  std::optional<assimp::Clip> clip;
  if (const std::optional<std::size_t> index = choose_clip(clips, context.options))
    clip = read_clip(document, Take(document, *index, context.warnings), *source, hierarchy, tree, context.warnings);
  Scene scene = assimp::convert_scene(*source, hierarchy, clip, file.parent_path(), dialect, context);
  if (scene.instances.empty() && std::ranges::any_of(hierarchy.nodes, [](const assimp::PlacedNode& node) {
        return node.hidden && node.node->mNumMeshes > 0;
      })) {
    throw Error("all its meshes are hidden, so there is nothing to draw; make one visible and export it again");
  }
  add_cameras_and_lights(*source, hierarchy, clip, scene, context.warnings);
  scene.clips = clips;
  if (clip) scene.animation = clip->finish();
  return scene;
}

}  // namespace warpath::import::fbx
