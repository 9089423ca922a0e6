#include "host/import/assimp/triangulate.h"

#include <algorithm>
#include <memory>

#include <assimp/BaseImporter.h>
#include <assimp/Importer.hpp>
#include <assimp/importerdesc.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>

#include "host/import/assimp/log.h"
#include "host/import/parallel.h"

namespace warpath::import::assimp {
namespace {

constexpr const char* extension = "polygons";

void fill_mesh(const PolygonMesh& part, aiMesh& mesh) {
  mesh.mNumVertices = part.vertices.positions.size();
  mesh.mVertices = new aiVector3D[mesh.mNumVertices];
  std::ranges::transform(part.vertices.positions, mesh.mVertices,
                         [](const Float3& p) { return aiVector3D(p[0], p[1], p[2]); });
  mesh.mNumFaces = part.face_sizes.size();
  mesh.mFaces = new aiFace[mesh.mNumFaces];
  const std::uint32_t* corner = part.corners.data();
  for (std::uint32_t i = 0; i < mesh.mNumFaces; corner += part.face_sizes[i++]) {
    aiFace& face = mesh.mFaces[i];
    face.mIndices = new unsigned[part.face_sizes[i]];
    face.mNumIndices = part.face_sizes[i];
    std::copy_n(corner, face.mNumIndices, face.mIndices);
  }
}

// Assimp post-processes only what an importer has given it. This one reads no file.
class PolygonImporter : public Assimp::BaseImporter {
 public:
  explicit PolygonImporter(std::span<PolygonMesh* const> parts) : parts_(parts) {}

  bool CanRead(const std::string&, Assimp::IOSystem*, bool) const override { return true; }

  const aiImporterDesc* GetInfo() const override {
    static constexpr aiImporterDesc description{"Polygons in memory", "", "", "", 0, 0, 0, 0, 0, extension};
    return &description;
  }

 private:
  void InternReadFile(const std::string&, aiScene* scene, Assimp::IOSystem*) override {
    scene->mRootNode = new aiNode;
    scene->mMeshes = new aiMesh*[parts_.size()];
    for (const PolygonMesh* part : parts_) {
      auto* mesh = new aiMesh;
      scene->mMeshes[scene->mNumMeshes++] = mesh;
      fill_mesh(*part, *mesh);
    }
  }

  std::span<PolygonMesh* const> parts_;
};

void triangulate_polygons(std::span<PolygonMesh* const> parts) {
  const LogCapture log;
  Assimp::Importer importer;
  importer.RegisterLoader(new PolygonImporter(parts));
  const aiScene* scene = importer.ReadFileFromMemory(" ", 1, aiProcess_Triangulate, extension);
  if (scene == nullptr) throw std::bad_alloc();  // the input is valid, so nothing else can fail
  for (std::size_t i = 0; i < parts.size(); ++i) {
    auto& triangles = parts[i]->vertices.triangles;
    triangles.reserve(scene->mMeshes[i]->mNumFaces);
    for (const aiFace& face : std::span(scene->mMeshes[i]->mFaces, scene->mMeshes[i]->mNumFaces)) {
      triangles.push_back({face.mIndices[0], face.mIndices[1], face.mIndices[2]});
    }
  }
}

}  // namespace

void triangulate(std::span<PolygonMesh> parts) {
  std::vector<PolygonMesh*> with_polygons;
  for (PolygonMesh& part : parts) {
    if (part.corners.size() > 3 * part.face_sizes.size()) {
      with_polygons.push_back(&part);
      continue;
    }
    auto& triangles = part.vertices.triangles;
    triangles = make_array<std::array<std::uint32_t, 3>>(part.face_sizes.size());
    for (std::size_t i = 0; i < triangles.size(); ++i) std::copy_n(&part.corners[3 * i], 3, triangles[i].begin());
  }
  if (!with_polygons.empty()) triangulate_polygons(with_polygons);
  for (PolygonMesh& part : parts) {
    part.corners = std::vector<std::uint32_t>();
    part.face_sizes = std::vector<std::uint32_t>();
  }
}

}  // namespace warpath::import::assimp
