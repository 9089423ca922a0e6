#include <catch2/generators/catch_generators.hpp>
#include <draco/compression/encode.h>
#include <draco/mesh/triangle_soup_mesh_builder.h>
#include <fmt/format.h>
#include <meshoptimizer.h>

#include "test/import/inputs.h"

namespace warpath::test {
namespace {

const std::vector<Corners> unit_triangle{{{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}}};

TEST_CASE("A glTF buffer is found in the file, beside it or in a data URI") {
  const Gltf gltf;
  CHECK(triangles_of(load(gltf.glb())) == unit_triangle);
  CHECK(load(gltf.glb()).warnings.empty());
  const std::string text = "\xEF\xBB\xBF" + replaced(gltf.text("a%20b.bin"), "\n", "\r\n");
  CHECK(triangles_of(load({{"modèle/A.GLTF", text}, {"modèle/a b.bin", gltf.buffer()}})) == unit_triangle);
  const std::string uri = "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA";
  CHECK(triangles_of(load({{"a.gltf", gltf.text(uri)}})) == unit_triangle);
}

TEST_CASE("Quantised and interleaved attributes keep their values") {
  Gltf gltf;
  gltf.set("/extensionsRequired", R"(["KHR_mesh_quantization"])");
  const std::string records =
      bytes_of<std::uint16_t>({0, 0, 0, 0, 0, 0, 100, 0, 0, 0, 65535, 0, 0, 100, 0, 0, 0, 13107});
  gltf.set("@/attributes/POSITION", gltf.accessor("VEC3", Gltf::uint16, records));
  gltf.set("/bufferViews/1/byteStride", "12").set("/accessors/1/count", "3");
  gltf.set("/accessors/2", R"({"bufferView": 1, "byteOffset": 8, "count": 3, "type": "VEC2", "componentType": 5123,
                               "normalized": true})");
  gltf.set("@/attributes/TEXCOORD_0", "2").set("/nodes/0/scale", "[0.01, 0.01, 0.01]");
  gltf.set("@/attributes/NORMAL", gltf.accessor("VEC3", Gltf::int8, bytes({0, 0, 127, 0, 0, 127, 0, 0, 128}), true));
  gltf.set("@/attributes/COLOR_0", gltf.accessor("VEC3", Gltf::uint8, bytes({255, 51, 0, 0, 0, 0, 0, 0, 0}), true));
  gltf.set("/materials/0/pbrMetallicRoughness/baseColorTexture/index", gltf.texture(png("rgba")));
  const Scene scene = load(gltf.glb());
  CHECK(near(area_of(scene), {0, 0, 0.5}));
  CHECK(first_primitive(scene).uvs[0] == std::vector<Float2>{{0, 0}, {1, 0}, {0, 0.2F}});
  CHECK(first_primitive(scene).normals.at(2) == Float3{0, 0, -1});
  CHECK(first_primitive(scene).colors.at(0) == Float4{1, 0.2F, 0, 1});
}

TEST_CASE("A sparse accessor changes its base, or zeros") {
  Gltf gltf;
  gltf.set("/accessors/0/sparse", R"({"count": 2, "indices": {"componentType": 5121}})");
  gltf.set("/accessors/0/sparse/indices/bufferView", gltf.view(bytes({0, 2})));
  gltf.set("/accessors/0/sparse/values/bufferView", gltf.view(bytes_of<float>({0, 0, 7, 0, 5, 0})));
  CHECK(triangles_of(load(gltf.glb())).at(0) == Corners{{{0, 0, 7}, {1, 0, 0}, {0, 5, 0}}});
  gltf.set("/accessors/0/bufferView", "null");
  CHECK(triangles_of(load(gltf.glb())).at(0) == Corners{{{0, 0, 7}, {0, 0, 0}, {0, 5, 0}}});
  gltf.set("/accessors/0/sparse/indices/bufferView", gltf.view(bytes({0, 3})));
  CHECK_THAT(refusal(gltf.glb()), says("past the accessor's end"));
}

TEST_CASE("Strips and fans keep one winding, and points and lines are named") {
  Gltf gltf;
  gltf.set("@/attributes/POSITION", gltf.floats("VEC3", {0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0}));
  gltf.set("@/mode", "5").set("/meshes/0/primitives/1", R"({"mode": 1, "attributes": {"POSITION": 0}})");
  CHECK(area_of(load(gltf.glb())) == Double3{0, 0, 1});
  CHECK_THAT(warnings_of(load(gltf.glb())), says("points or lines ignored: 1"));
  gltf.set("@/mode", "6").set("@/indices", gltf.accessor("SCALAR", Gltf::uint8, bytes({0, 1, 3, 2})));
  CHECK(area_of(load(gltf.glb())) == Double3{0, 0, 1});
  CHECK_THAT(refusal(gltf.set("@/mode", "0").glb()), says("point cloud"));
}

TEST_CASE("Meshopt vertices and indices are decoded, with no fallback buffer") {
  const std::string extension = GENERATE("EXT_meshopt_compression", "KHR_meshopt_compression");
  Gltf gltf;
  std::string packed(1000, '\0');
  auto* out = reinterpret_cast<unsigned char*>(packed.data());
  const auto compress = [&](const std::string& view, std::size_t size, const std::string& more) {
    const std::size_t offset = gltf.buffer().size();
    gltf.view(packed.substr(0, size));
    gltf.set("/bufferViews/" + view + "/buffer", "1");
    gltf.set("/bufferViews/" + view + "/extensions/" + extension,
             fmt::format(R"({{"buffer": 0, "byteOffset": {}, "byteLength": {}, "count": 3, {}}})", offset, size, more));
  };
  gltf.set("@/indices", gltf.accessor("SCALAR", Gltf::uint16, std::string(6, '\0')));
  gltf.set("/extensionsRequired/0", '"' + extension + '"').set("/buffers/1", R"({"byteLength": 99})");
  std::array<float, 9> positions{0, 0, 0, 4, 0, 0, 0, 2, 0};
  std::array<std::uint32_t, 9> filtered{};
  meshopt_encodeFilterExp(filtered.data(), 3, 12, 16, positions.data(), meshopt_EncodeExpSeparate);
  compress("0", meshopt_encodeVertexBuffer(out, packed.size(), filtered.data(), 3, 12),
           R"("mode": "ATTRIBUTES", "byteStride": 12, "filter": "EXPONENTIAL")");
  const std::array<unsigned, 3> indices{0, 2, 1};
  compress("1", meshopt_encodeIndexBuffer(out, packed.size(), indices.data(), 3),
           R"("mode": "TRIANGLES", "byteStride": 2)");
  CHECK(area_of(load(gltf.glb())) == Double3{0, 0, -4});
  const std::string count = "/bufferViews/0/extensions/" + extension + "/count";
  CHECK_THAT(refusal(gltf.set(count, "300").glb()), says("damaged"));
  CHECK_THAT(refusal(gltf.set(count, "1e9").glb()), says("too few bytes"));
  CHECK_THAT(refusal(gltf.set(count, "1e10").glb()), says("past the limit"));
}

TEST_CASE("A Draco mesh is decoded") {
  draco::TriangleSoupMeshBuilder builder;
  builder.Start(1);
  const int position = builder.AddAttribute(draco::GeometryAttribute::POSITION, 3, draco::DT_FLOAT32);
  const std::array<float, 9> corners{0, 0, 0, 4, 0, 0, 0, 2, 0};
  builder.SetAttributeValuesForFace(position, draco::FaceIndex(0), &corners[0], &corners[3], &corners[6]);
  draco::EncoderBuffer packed;
  REQUIRE(draco::Encoder().EncodeMeshToBuffer(*builder.Finalize(), &packed).ok());

  Gltf gltf;
  const std::string extension = "@/extensions/KHR_draco_mesh_compression";
  gltf.set("/accessors/0/bufferView", "null").set(extension + "/attributes/POSITION", "0");
  gltf.set(extension + "/bufferView", gltf.view({packed.data(), packed.size()}));
  CHECK(area_of(load(gltf.glb())) == Double3{0, 0, 4});
  gltf.set(extension + "/bufferView", gltf.view({packed.data(), packed.size() / 2}));
  CHECK_THAT(refusal(gltf.glb()), says("damaged"));
}

TEST_CASE("Only the default scene is shown, and its nodes share their mesh") {
  Gltf gltf;
  gltf.set("/scene", "1").set("/scenes/1/nodes", "[1]").set("/nodes", R"([{"mesh": 0},
      {"children": [2, 3, 4], "translation": [0, 0, 5], "rotation": [0, 0, 0.70710678, 0.70710678]},
      {"mesh": 0, "scale": [2, 1, 1]}, {"mesh": 0, "matrix": [-1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 3, 0, 0, 1]},
      {"mesh": 0, "extensions": {"KHR_node_visibility": {"visible": false}}}])");
  const Scene scene = load(gltf.glb());
  CHECK(scene.meshes.size() == 1);
  REQUIRE(scene.instances.size() == 2);
  CHECK(near(triangles_of(scene)[0][1], {0, 2, 5}));
  CHECK(near(triangles_of(scene)[1][1], {0, 2, 5}));
  // The mirror stays in the transform, so the mesh's own winding still says which side is the front.
  CHECK(near(area_of(scene), {0, 0, 1 - 0.5}));
}

TEST_CASE("GPU instances are placed inside their node") {
  Gltf gltf;
  const std::string attributes = "/nodes/0/extensions/EXT_mesh_gpu_instancing/attributes";
  gltf.set("/nodes/0/scale", "[2, 2, 2]").set(attributes + "/TRANSLATION", gltf.floats("VEC3", {0, 0, 1, 5, 0, 0}));
  gltf.set(attributes + "/ROTATION", gltf.floats("VEC4", {0, 0, 0, 1, 0, 0, 1, 0}));
  gltf.set(attributes + "/SCALE", gltf.floats("VEC3", {1, 1, 1, 3, 1, 1}));
  const Scene scene = load(gltf.glb());
  CHECK(scene.meshes.size() == 1);
  CHECK(triangles_of(scene).at(0)[1] == Double3{2, 0, 2});
  CHECK(triangles_of(scene).at(1)[1] == Double3{4, 0, 0});
  CHECK_THAT(refusal(gltf.set("/accessors/1/count", "1e8").glb()), says("instances are past the limit"));
}

TEST_CASE("Morph targets take the node's weights, or else the mesh's") {
  Gltf gltf;
  gltf.set("@/targets/0/POSITION", gltf.floats("VEC3", {0, 0, 4, 0, 0, 0, 0, 0, 0})).set("/meshes/0/weights", "[0.5]");
  gltf.set("/nodes/1", R"({"mesh": 0, "weights": [0.25]})").set("/scenes/0/nodes", "[0, 1]");
  const std::vector<Corners> triangles = triangles_of(load(gltf.glb()));
  CHECK(triangles.at(0)[0] == Double3{0, 0, 2});
  CHECK(triangles.at(1)[0] == Double3{0, 0, 1});
}

TEST_CASE("A skin follows its joints, and not its own node") {
  Gltf gltf;
  gltf.set("/nodes", R"([{"mesh": 0, "skin": 0, "translation": [9, 9, 9]}, {}, {"translation": [0, 0, 6]}])");
  gltf.set("/skins/0/joints", "[1, 2]").set("/animations", "[{}]");
  gltf.set("/skins/0/inverseBindMatrices", gltf.floats("MAT4", {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0,  1,
                                                                1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, -2, 1}));
  gltf.set("@/attributes/JOINTS_0", gltf.accessor("VEC4", Gltf::uint8, bytes({0, 0, 0, 0, 0, 1, 0, 0, 1, 0, 0, 0})));
  gltf.set("@/attributes/WEIGHTS_0", gltf.floats("VEC4", {1, 0, 0, 0, 0.5, 0.5, 0, 0, 1, 0, 0, 0}));
  const Scene scene = load(gltf.glb());
  CHECK(triangles_of(scene).at(0) == Corners{{{0, 0, 0}, {1, 0, 2}, {0, 1, 4}}});
  CHECK(scene.clips.size() == 1);
  CHECK_THAT(refusal(gltf.set("/skins/0/joints", "[1]").glb()), says("joint"));
}

TEST_CASE("A faulty glTF document is refused with the path of the fault") {
  const std::vector<std::array<std::string, 3>> faults{
      {"/extensionsRequired", R"(["KHR_texture_basisu"])", "requires the extension KHR_texture_basisu"},
      {"/asset/version", R"("1.0")", "glTF 1.0"},
      {"/asset/minVersion", R"("2.1")", "needs a reader of glTF 2.1"},
      {"/nodes/0/children", "[0]", "cycle"},
      {"/nodes", R"([{"children": [2]}, {"children": [2]}, {"mesh": 0}])", "nodes[2] has two parents"},
      {"/nodes/0/mesh", "3", "meshes[3], which does not exist"},
      {"/nodes/0/scale", R"(["1,5", 1, 1])", "nodes[0].scale[0] must be a number"},
      {"/nodes/0/translation", "[0,5, 1, 1]", "decimal commas"},
      {"/materials/0/pbrMetallicRoughness/baseColorFactor", "[0,7, 0,7, 0,7, 1]", "decimal commas"},
      {"/materials/0/emissiveFactor", "[1, 1, 0,5]", "decimal commas"},
      {"/accessors/0/count", "6", "accessors[0] reaches outside"},
      {"/accessors/0/byteOffset", "4", "accessors[0] reaches outside"},
      {"/accessors/0/count", "3e9", "triangles are past the limit"},
      {"/accessors/0/type", R"("VEC2")", "wrong type"},
      {"/bufferViews/0/byteLength", "40", "bufferViews[0] reaches outside"},
      {"/buffers/0/byteLength", "400", "truncated"},
      {"/buffers/0/uri", R"("absent.bin")", "\"absent.bin\" was not found"},
      {"/buffers/0/uri", R"("https://example.invalid/a.bin")", "nothing is fetched"},
      {"/buffers/0/uri", R"("data:;base64,@@@@")", "base64"},
      {"/scenes/0/nodes", "[]", "no triangles"}};
  for (const auto& [pointer, value, cause] : faults) CHECK_THAT(refusal(Gltf().set(pointer, value).glb()), says(cause));

  Gltf gltf;
  const std::string text = gltf.text("a.bin");
  CHECK_THAT(refusal({{"a.gltf", text.substr(0, 100)}}), says("truncated"));
  CHECK_THAT(refusal({{"a.glb", gltf.glb()[0].second.substr(0, 100)}}), says("truncated"));
  CHECK_THAT(refusal({{"a.gltf", text.substr(0, 100) + std::string(100, '\0')}}), says("ends in zero bytes"));
  for (const char* json : {R"({"yfov": 0,69})", R"({"scale": [1,05e-3, 1, 1]})"}) {
    CHECK_THAT(refusal({{"a.gltf", json}}), says("decimal comma"));
  }
  CHECK_THAT(refusal({{"a.gltf", R"({"yfov": 1,})"}}), says("not valid JSON"));
  CHECK_THAT(refusal({{"a.gltf", utf16(text)}}), says("UTF-16"));
  CHECK_THAT(refusal({{"a.gltf", text}, {"a.bin", "version https://git-lfs.github.com"}}), says("git lfs pull"));
  gltf.set("@/indices", gltf.accessor("SCALAR", Gltf::uint8, bytes({0, 1, 3})));
  CHECK_THAT(refusal(gltf.glb()), says("uses vertex 3 but has only 3"));
}

}  // namespace
}  // namespace warpath::test
