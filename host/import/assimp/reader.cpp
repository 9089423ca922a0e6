#include "host/import/assimp/reader.h"

#include "host/import/assimp/animation.h"
#include "host/import/assimp/convert.h"
#include "host/import/assimp/import.h"
#include "host/import/assimp/precheck.h"
#include "host/import/assimp/three_mf.h"
#include "host/import/assimp/x3d.h"
#include "host/system/files.h"

namespace warpath::import::assimp {

Scene read(const std::filesystem::path& file, LoadContext& context) {
  const std::string extension = lowercase_extension(file);
  const SharedBytes bytes = map_file(file);
  const bool is_complete = precheck(bytes.view, extension, context.warnings);
  const std::optional<std::string> rewritten = extension == ".x3d" ? rewrite_x3d_textures(bytes.view) : std::nullopt;
  if (rewritten) context.warnings.add_correction("the names of X3D textures are read as written");
  std::optional<PaintedObjects> painted;
  if (extension == ".3mf") painted.emplace(bytes.view, context);
  const auto source = import_file({file, rewritten, is_complete}, context);
  if (painted) painted->detach_materials(*source);
  context.warnings.add_count("cameras ignored (they are read from glTF, FBX and DAE)", source->mNumCameras);
  context.warnings.add_count("lights ignored (they are read from glTF, FBX and DAE)", source->mNumLights);
  const MaterialDialect dialect = extension == ".3mf" ? MaterialDialect::srgb : MaterialDialect::phong;
  const Hierarchy hierarchy(*source);
  const std::vector<AnimationClip> clips = list_clips(*source);
  std::optional<Clip> clip;
  if (const std::optional<std::size_t> index = choose_clip(clips, context.options))
    clip = read_clip(*source, hierarchy, clips[*index], *source->mAnimations[*index], context.warnings);
  Scene scene = convert_scene(*source, hierarchy, clip, file.parent_path(), dialect, context);
  scene.clips = clips;
  if (clip) scene.animation = clip->finish();
  if (painted) std::move(*painted).replace_in(scene);
  return scene;
}

}  // namespace warpath::import::assimp
