// Finding the files that a model names, and confining them to a folder.
#include <algorithm>

#include <sys/stat.h>

#include <warpath/scene_file.h>

#include "host/import/load.h"
#include "test/import/inputs.h"
#include "test/support/scratch_folder.h"

namespace warpath::test {
namespace {

namespace fs = std::filesystem;

const std::string triangle = "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl paint\nf 1/1 2/1 3/1\n";

Scene with_texture(const std::string& statements, const std::string& file) {
  return load({{"a.obj", triangle}, {"a.mtl", "newmtl paint\n" + statements}, {file, png("rgba")}});
}

TEST_CASE("A texture is found in another Unicode normal form or letter case") {
  const std::string composed = "caf\u00E9.png";
  const std::string decomposed = "cafe\u0301.png";
  for (const auto& [name, file] :
       Files{{composed, decomposed}, {decomposed, composed}, {"CAF\u00C9.png", decomposed}}) {
    const Scene scene = with_texture("map_Kd " + name, file);
    CHECK(texels_of(scene, scene.materials.at(0).base_color_texture) == "rgba");
    CHECK(scene.warnings.empty());
  }
}

TEST_CASE("A file that may not be the one that the model names is used with a warning") {
  const auto substituted = says("is used in its place");
  CHECK_THAT(warnings_of(with_texture("map_Kd metal/diffuse.png", "diffuse.png")), substituted);
  CHECK_THAT(warnings_of(with_texture("map_Kd C:\\a\\x.png\nmap_Ke C:\\b\\x.png", "x.png")), substituted);
  CHECK(with_texture("map_Kd C:\\a\\x.png\nmap_Ke C:\\a\\x.png", "x.png").warnings.empty());
  CHECK(with_texture("map_Kd ./x.png", "textures/x.png").warnings.empty());
  CHECK_THAT(warnings_of(with_texture("map_Kd ../metal/x.png", "x.png")), substituted);
  CHECK(with_texture("map_Kd ../textures/x.png", "textures/x.png").warnings.empty());
  CHECK(with_texture("map_Kd x.png\nmap_Ke textures/x.png", "textures/x.png").warnings.empty());
  for (const char* both : {"map_Kd x.png\nmap_Ke C:\\a\\x.png", "map_Ke x.png\nmap_Kd C:\\a\\x.png"})
    CHECK_THAT(warnings_of(with_texture(both, "x.png")), says("\"C:\\a\\x.png\" was not found"));
}

TEST_CASE("A name as written, in any of the folders, wins over a guess") {
  const ScratchFolder folder;
  const auto texture_of = [&](const char* model) {
    const Scene scene = load_scene(folder / model);
    CHECK(scene.warnings.empty());
    return texels_of(scene, scene.materials.at(0).base_color_texture);
  };
  folder.write("store/maps/x.png", png("good"));
  for (const char* decoy : {"x.png", "textures/maps/x.png", "MAPS/X.png", "store/lib/x.png"})
    folder.write(decoy, png("evil"));

  Gltf gltf;
  gltf.set("/images", R"([{"uri": "maps/x.png"}])").set("/textures", R"([{"source": 0}])");
  gltf.set("/materials/0/pbrMetallicRoughness", R"({"baseColorTexture": {"index": 0}})");
  gltf.set("@/attributes/TEXCOORD_0", gltf.floats("VEC2", {0, 0, 1, 0, 0, 1}));
  folder.write("store/a.bin", gltf.buffer());
  fs::create_symlink(folder.write("store/a.gltf", gltf.text("a.bin")), folder / "link.gltf");
  CHECK(texture_of("link.gltf") == "good");

  folder.write("store/a.obj", replaced(triangle, "a.mtl", "lib/a.mtl"));
  folder.write("store/lib/a.mtl", "newmtl paint\nmap_Kd maps/x.png");
  CHECK(texture_of("store/a.obj") == "good");
}

TEST_CASE("A linked model's files are found beside the link or beside its target") {
  const ScratchFolder folder;
  const Gltf gltf;
  folder.write("store/a.bin", gltf.buffer());
  const fs::path target = folder.write("store/a.gltf", gltf.text("a.bin"));
  for (const char* link : {"link.gltf", "bare"}) {
    fs::create_symlink(target, folder / link);
    CHECK(area_of(load_scene(folder / link)) == Double3{0, 0, 0.5});
  }
  folder.write("a.bin", bytes_of<float>({0, 0, 0, 2, 0, 0, 0, 2, 0}));
  CHECK(area_of(load_scene(folder / "link.gltf")) == Double3{0, 0, 2});
}

TEST_CASE("A pipe is refused as such") {
  const ScratchFolder folder;
  REQUIRE(mkfifo((folder / "a.glb").c_str(), 0600) == 0);
  CHECK_THROWS_WITH(load_scene(folder / "a.glb"), says("this is a pipe"));
}

TEST_CASE("A confined scene reads no texture or library outside its folder") {
  const ScratchFolder folder;
  const fs::path outside = folder.write("model-other/x.png", png("rgba"));
  const fs::path model = folder.write("model/a.obj", triangle);
  const LoadOptions confined{.confine = folder / "model" / ""};
  fs::create_symlink(outside, folder / "model/link.png");
  fs::create_directory_symlink(outside.parent_path(), folder / "model/maps");
  for (const std::string& name : {outside.string(), {"../model-other/x.png"}, {"link.png"}, {"maps/x.png"}}) {
    folder.write("model/a.mtl", "newmtl paint\nmap_Kd " + name);
    CHECK(load_scene(model).bitmaps.size() == 1);
    const Scene scene = load_scene_file(model, confined).scene;
    CHECK((scene.bitmaps.empty() && scene.texture_files.empty()));
    CHECK_THAT(warnings_of(scene), says("`LoadOptions::confine`"));
  }
  folder.write("model/x.png", png("mine"));
  for (const char* name : {"../model-other/x.png", "..\\absent\\x.png", "maps/x.png"}) {
    folder.write("model/a.mtl", std::string("newmtl paint\nmap_Kd ") + name);
    const Scene scene = load_scene_file(model, confined).scene;
    CHECK(scene.bitmaps.empty());
    CHECK_THAT(warnings_of(scene), says("is left out"));
  }
  folder.write("model/a.mtl", "newmtl paint\nmap_Kd " + outside.string());
  const Scene scene = load_scene_file(model, confined).scene;
  CHECK(texels_of(scene, scene.materials.at(0).base_color_texture) == "mine");
  CHECK_THAT(warnings_of(scene), says("is used in its place"));

  folder.write("b.mtl", "newmtl paint\nKd 1 0 0");
  const fs::path other = folder.write("model/c.obj", replaced(triangle, "a.mtl", "../b.mtl"));
  CHECK(load_scene(other).materials.at(0).name == "paint");
  CHECK(load_scene_file(other, confined).scene.materials.at(0).name == "default");
}

TEST_CASE("A model, a buffer or a file that Assimp would open is refused outside the confining folder") {
  const ScratchFolder folder;
  const LoadOptions confined{.confine = folder / "model"};
  const Gltf gltf;
  folder.write("a.bin", gltf.buffer());
  CHECK_THROWS_WITH(load_scene_file(folder.write("model/a.gltf", gltf.text("../a.bin")), confined).scene,
                    says("confine"));
  fs::create_symlink(folder.write("b.gltf", gltf.text("a.bin")), folder / "model/b.gltf");
  CHECK_THROWS_WITH(load_scene_file(folder / "model/b.gltf", confined).scene, says("lies outside"));
  CHECK_THROWS_WITH(load_scene_file(folder / "b.gltf", {.confine = ""}).scene, says("not a folder"));

  // An MD5 mesh is read with the animation of the same name.
  const fs::path mesh = folder.write("model/a.md5mesh", R"(MD5Version 10
numJoints 1
joints {
"root" -1 ( 0 0 0 ) ( 0 0 0 )
}
mesh {
numverts 3
vert 0 ( 0 0 ) 0 1
vert 1 ( 0 0 ) 1 1
vert 2 ( 0 0 ) 2 1
numtris 1
tri 0 0 1 2
numweights 3
weight 0 0 1 ( 0 0 0 )
weight 1 0 1 ( 1 0 0 )
weight 2 0 1 ( 0 1 0 )
}
)");
  fs::create_symlink(folder.write("notes.txt", "These notes are not an animation.\n"), folder / "model/a.md5anim");
  CHECK_THROWS_WITH(load_scene(mesh), says("MD5"));
  CHECK(triangles_of(load_scene_file(mesh, confined).scene).size() == 1);

  std::vector<fs::path> files_read;
  fs::remove(folder / "model/a.md5anim");
  const fs::path animation = folder.write("model/a.md5anim", "MD5Version 10\n");
  load_scene_file(mesh, {}, files_read);
  CHECK(std::ranges::count(files_read, animation) > 0);
}

}  // namespace
}  // namespace warpath::test
