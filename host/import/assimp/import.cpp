#include "host/import/assimp/import.h"

#include <algorithm>
#include <clocale>
#include <span>

#include <assimp/Importer.hpp>
#include <assimp/config.h>
#include <assimp/postprocess.h>

#include "host/import/assimp/file_system.h"
#include "host/import/assimp/log.h"
#include "host/import/common/lines.h"
#include "host/import/diagnose.h"
#include "host/import/limits.h"
#include "host/system/files.h"

namespace warpath::import::assimp {
namespace {

// Assimp's later steps trust the indices, and its own validation refuses valid files.
void check_faces(const aiScene& scene) {
  std::uint64_t triangles = 0;
  for (const aiMesh* mesh : std::span(scene.mMeshes, scene.mNumMeshes)) {
    const std::uint32_t vertices = mesh->HasPositions() ? mesh->mNumVertices : 0;
    for (const aiFace& face : std::span(mesh->mFaces, mesh->HasFaces() ? mesh->mNumFaces : 0)) {
      triangles += std::max(face.mNumIndices, 2U) - 2;
      for (const std::uint32_t index : std::span(face.mIndices, face.mNumIndices)) {
        if (index < vertices) continue;
        throw Error(fmt::format("a face uses vertex {} of {}; export the model again", index, vertices));
      }
    }
  }
  if (triangles == 0) throw scene.HasMeshes() ? only_points_and_lines() : no_triangles();
  triangle_limit.check(triangles);
}

// Some importers parse numbers with atof, which follows the locale that the program has set.
class ClassicLocale {
 public:
  ClassicLocale() {
    static const locale_t classic = newlocale(LC_ALL_MASK, "C", nullptr);
    previous_ = uselocale(classic);
  }
  ~ClassicLocale() { uselocale(previous_); }
  ClassicLocale(const ClassicLocale&) = delete;
  ClassicLocale& operator=(const ClassicLocale&) = delete;

 private:
  locale_t previous_;
};

Error unreadable(std::string_view cause, bool is_complete) {
  if (is_complete) {
    return Error(fmt::format("it is complete, but cannot be read (Assimp: {:.300}); export it as glTF 2.0", cause));
  }
  return Error(
      fmt::format("it cannot be read, and may be truncated (Assimp: {:.300}); download or export it again", cause));
}

}  // namespace

std::unique_ptr<const aiScene> import_file(const Input& input, LoadContext& context) {
  const ClassicLocale locale;
  const LogCapture log;
  Assimp::Importer importer;
  if (!importer.IsExtensionSupported(lowercase_extension(input.file))) {
    throw Error("its extension is not that of a known model format; give a glTF, GLB, OBJ, FBX, DAE, PLY or STL file");
  }
  auto files = std::make_unique<FileSystem>(context.options, context.opened_by_assimp);
  if (input.contents) files->replace(input.file, *input.contents);
  importer.SetIOHandler(files.release());
  importer.SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
  const auto require = [&](const aiScene* scene) {
    if (scene != nullptr && scene->mRootNode != nullptr) return scene;
    if (importer.GetErrorString() == std::string_view(std::bad_alloc().what())) throw std::bad_alloc();
    throw unreadable(trimmed(importer.GetErrorString()), input.is_complete);
  };
  check_faces(*require(importer.ReadFile(input.file.string(), 0)));
  if (log.saw_truncation()) throw truncated();
  require(importer.ApplyPostProcessing(aiProcess_Triangulate | aiProcess_GlobalScale | aiProcess_GenUVCoords));
  for (const std::string& message : log.messages()) context.warnings.add(fmt::format("Assimp: {:.200}", message));
  return std::unique_ptr<const aiScene>(importer.GetOrphanedScene());
}

}  // namespace warpath::import::assimp
