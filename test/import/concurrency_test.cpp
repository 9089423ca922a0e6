// Scenes loaded side by side.
#include <future>

#include <assimp/DefaultLogger.hpp>

#include "test/import/inputs.h"
#include "test/support/scratch_folder.h"

namespace warpath::test {
namespace {

// Assimp logs the type of a layer element that it cannot find.
std::string fbx_with_layer(const std::string& type) {
  return R"(FBXHeaderExtension: {
FBXVersion: 7400
}
GlobalSettings: {
Properties70: {
}
}
Objects: {
Model: 1, "Model::a", "Mesh" {
}
Geometry: 2, "Geometry::", "Mesh" {
Vertices: *9 { a: 0,0,0,1,0,0,0,1,0 }
PolygonVertexIndex: *3 { a: 0,1,-3 }
Layer: 0 {
LayerElement: {
TypedIndex: 0
Type: ")" +
         type + "\"\n}\n}\n}\n}\nConnections: {\nC: \"OO\", 1, 0\nC: \"OO\", 2, 1\n}\n";
}

void check_that_each_thread_gets_its_own_warnings() {
  const ScratchFolder folder;
  std::vector<std::future<Scene>> loads;
  for (int i = 0; i < 16; ++i) {
    const std::string name = "Layer" + std::to_string(i) + "X";
    const auto file = folder.write(name + ".fbx", fbx_with_layer(name));
    loads.push_back(std::async(std::launch::async, [file] { return load_scene(file); }));
  }
  for (std::size_t i = 0; i < loads.size(); ++i) {
    const Scene scene = loads[i].get();
    CHECK(scene.warnings.size() == 1);
    CHECK_THAT(warnings_of(scene), says("Assimp: ") && says("Layer" + std::to_string(i) + "X"));
  }
}

TEST_CASE("Assimp's messages go to the scene that caused them") { check_that_each_thread_gets_its_own_warnings(); }

TEST_CASE("A program's own Assimp logger is kept") {
  const Assimp::Logger* logger = Assimp::DefaultLogger::create("", Assimp::Logger::NORMAL, 0);
  check_that_each_thread_gets_its_own_warnings();
  CHECK(Assimp::DefaultLogger::get() == logger);
  Assimp::DefaultLogger::kill();
}

}  // namespace
}  // namespace warpath::test
