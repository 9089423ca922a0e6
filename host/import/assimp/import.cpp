#include "host/import/assimp/import.h"

#include <algorithm>
#include <span>

#include <assimp/Importer.hpp>
#include <assimp/config.h>
#include <assimp/postprocess.h>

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

// `read` loads the file into the importer, with no post-processing.
template <typename Read>
std::unique_ptr<const aiScene> run_importer(const Read& read, Warnings& warnings) {
  const LogCapture log;
  Assimp::Importer importer;
  importer.SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
  const auto require = [&](const aiScene* scene) {
    if (scene != nullptr && scene->mRootNode != nullptr) return scene;
    if (importer.GetErrorString() == std::string_view(std::bad_alloc().what())) throw std::bad_alloc();
    throw Error(fmt::format("it cannot be read, and may be truncated (Assimp: {:.300}); download or export it again",
                            trimmed(importer.GetErrorString())));
  };
  check_faces(*require(read(importer)));
  if (log.saw_truncation()) throw truncated();
  require(importer.ApplyPostProcessing(aiProcess_Triangulate | aiProcess_GlobalScale | aiProcess_GenUVCoords));
  for (const std::string& message : log.messages()) warnings.add(fmt::format("Assimp: {:.200}", message));
  return std::unique_ptr<const aiScene>(importer.GetOrphanedScene());
}

}  // namespace

std::unique_ptr<const aiScene> import_file(const std::filesystem::path& file, Warnings& warnings) {
  const auto read = [&](Assimp::Importer& importer) {
    if (importer.IsExtensionSupported(lowercase_extension(file))) return importer.ReadFile(file.string(), 0);
    throw Error("its extension is not that of a known model format; give a glTF, GLB, OBJ, FBX, DAE, PLY or STL file");
  };
  return run_importer(read, warnings);
}

std::unique_ptr<const aiScene> import_bytes(std::string_view bytes, const char* extension, Warnings& warnings) {
  const auto read = [&](Assimp::Importer& importer) {
    return importer.ReadFileFromMemory(bytes.data(), bytes.size(), 0, extension);
  };
  return run_importer(read, warnings);
}

}  // namespace warpath::import::assimp
