// Past each limit of docs/limits.md, the refusal comes before any large allocation.
#include <fstream>

#include <fmt/format.h>
#include <sys/resource.h>

#include <warpath/error.h>
#include <warpath/image.h>

#include "host/import/parallel.h"
#include "host/system/files.h"
#include "test/fuzz/allocation_cap.h"
#include "test/import/zip_input.h"
#include "test/support/scratch_folder.h"

namespace warpath::test {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t small = 1 << 20;

// The last file is padded to `size` with a hole, which takes no disk space.
std::string capped_refusal(const Files& files, std::uintmax_t size = 0) {
  const ScratchFolder folder;
  for (const auto& [name, contents] : files) folder.write(name, contents);
  if (size > 0) fs::resize_file(folder / files.back().first, size);
  const AllocationCap cap(small);
  try {
    load_scene(folder / files[0].first);
  } catch (const Error& error) {
    return error.what();
  }
  return "it was loaded";
}

Files with_textures(const std::string& image, int count = 1) {
  Files files{{"a.obj", "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\n"}, {"a.mtl", ""}};
  for (int i = 0; i < count; ++i) {
    files[0].second += fmt::format("usemtl {}\nf 1 2 3\n", i);
    files[1].second += fmt::format("newmtl {0}\nmap_Kd {0}.image\n", i);
    files.emplace_back(fmt::format("{}.image", i), image);
  }
  return files;
}

std::string exr_of_size(std::int32_t width, std::int32_t height) {
  const std::string window("dataWindow\0box2i\0\20\0\0\0", 21);
  return replaced(read_file(WARPATH_SEEDS "/exr/layers.exr"), window + bytes_of({0, 0, 3, 4}),
                  window + bytes_of({0, 0, width - 1, height - 1}));
}

// Records of binary FBX with no children, after its header.
std::string binary_fbx(const std::vector<std::pair<std::string, std::string>>& records) {
  std::string file = std::string("Kaydara FBX Binary  \0\x1A\0", 23) + bytes_of({7400});
  for (const auto& [name, properties] : records) {
    file += bytes_of<int>(
        {static_cast<int>(file.size() + 13 + name.size() + properties.size()), 1, static_cast<int>(properties.size())});
    file.append(1, static_cast<char>(name.size())).append(name).append(properties);
  }
  return file;
}

// Each link is a child and its parent.
std::string text_fbx(int models, const std::vector<std::array<int, 2>>& links) {
  std::string text = "; FBX 7.4.0 project file {\nObjects: {\n";
  for (int i = 1; i <= models; ++i) text += fmt::format("\tModel: {}, \"Model::{{\", \"Null\" {{\n}}\n", i);
  text += "}\nConnections: {\n";
  for (const auto [child, parent] : links) text += fmt::format("\tC: \"OO\",{},{}\n", child, parent);
  return text + "}\n";
}

TEST_CASE("The cap on allocations stops a scene that is within the limits") {
  Gltf gltf;
  gltf.set("/accessors/0/bufferView", "null").set("/accessors/0/count", "3e6");
  CHECK_THAT(capped_refusal(gltf.glb()), says("out of memory"));
}

TEST_CASE("Too many triangles are refused from the counts, however large the file") {
  const auto too_many = says("300000000 triangles are past the limit");
  Gltf gltf;
  gltf.set("/accessors/0/count", "9e8").set("/bufferViews/0/byteLength", "108e8");
  CHECK_THAT(capped_refusal({{"a.gltf", gltf.text("a.bin")}, {"a.bin", ""}}, 10'800'000'000), too_many);
  CHECK_THAT(capped_refusal({{"a.stl", std::string(80, '\0') + bytes_of({300'000'000})}}, 15'000'000'084), too_many);
  const std::string ply = "ply\nformat binary_little_endian 1.0\nelement face 300000000\nend_header\n";
  CHECK_THAT(capped_refusal({{"a.ply", ply}}, 4'000'000'000), too_many);
  CHECK_THAT(capped_refusal({{"a.off", "OFF\n3 300000000 0\n"}}), too_many);
  CHECK_THAT(capped_refusal({{"a.fbx", "PolygonVertexIndex: *900000000 {\n"}}), too_many);
  CHECK_THAT(capped_refusal({{"a.fbx", binary_fbx({{"PolygonVertexIndex", "i" + bytes_of({900'000'000, 1, 0})}})}}),
             too_many);
}

TEST_CASE("Primitives and instances that share one array each count towards the limits") {
  Gltf gltf;
  gltf.set("/accessors/0/bufferView", "null").set("/accessors/0/count", "6e8");
  gltf.set("/meshes/0/primitives/1", R"({"attributes": {"POSITION": 0}})");
  CHECK_THAT(capped_refusal(gltf.glb()), says("400000000 triangles are past the limit"));

  const std::string node =
      R"({"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 1}}}})";
  Gltf copies;
  copies.set("/accessors/1", R"({"count": 1e7, "type": "VEC3", "componentType": 5126})");
  copies.set("/nodes/0", node).set("/nodes/1", node).set("/scenes/0/nodes", "[0, 1]");
  CHECK_THAT(capped_refusal(copies.glb()), says("20000000 instances are past the limit"));
}

TEST_CASE("Compressed geometry that would grow past the limit is refused") {
  const auto too_large = says("bytes of decompressed geometry are past the limit");
  Gltf gltf;
  gltf.set("/bufferViews/0/extensions/EXT_meshopt_compression",
           R"({"buffer": 0, "byteLength": 36, "mode": "ATTRIBUTES", "byteStride": 12, "count": 2e9})");
  CHECK_THAT(capped_refusal(gltf.glb()), too_large);
  CHECK_THAT(capped_refusal({{"a.fbx", binary_fbx({{"Vertices", "d" + bytes_of<unsigned>({3'000'000'000, 1, 0})}})}}),
             too_large);
  // Five entries whose headers each claim 4,000,000,000 bytes.
  const std::string archive =
      zip({{"a", "12345"}, {"b", "12345"}, {"c", "12345"}, {"d", "12345"}, {"e", "12345"}}, false);
  CHECK_THAT(capped_refusal({{"a.3mf", replaced(archive, bytes_of({5, 5}), bytes_of({5U, 4'000'000'000U}))}}),
             too_large);
}

TEST_CASE("Textures are refused from their headers, singly and together") {
  const auto too_large = says("past the limit of 32768 pixels a side");
  CHECK_THAT(capped_refusal(with_textures("#?RADIANCE\n\n-Y 30000 +X 30000\n")), too_large);
  CHECK_THAT(capped_refusal(with_textures("PF\n65536 4096\n-1\n"), 3'300'000'000), too_large);
  CHECK_THAT(capped_refusal(with_textures(exr_of_size(40'000, 5))), too_large);
  CHECK_THAT(capped_refusal(with_textures(png(std::string(40'000, 'x'), {.width = 40'000, .color_type = 0}))),
             too_large);
  CHECK_THAT(capped_refusal(with_textures("#?RADIANCE\n\n-Y 16384 +X 32768\n", 17)), says("texels are past the limit"));
  CHECK_THAT(capped_refusal(with_textures("PF\n16384 16384\n-1\n", 33)), says("texels are past the limit"));
}

TEST_CASE("An image that is too large, or far too short for its size, is refused from its header") {
  const ScratchFolder folder;
  const AllocationCap cap(small);
  const auto read = [&](const std::string& contents) { read_image(folder.write("image", contents)); };
  CHECK_THROWS_WITH(read(exr_of_size(20'000, 20'000)), says("268435456 pixels"));
  CHECK_THROWS_WITH(read(exr_of_size(50'000'000, 5)), says("1048576 a side"));
  CHECK_THROWS_WITH(read(exr_of_size(16'384, 16'384)), says("cut short"));
  CHECK_THROWS_WITH(read("PF\n16384 16384\n-1\n"), says("cut short"));
}

TEST_CASE("FBX nodes that nest too deeply, multiply or form a cycle are refused") {
  std::vector<std::array<int, 2>> chain;
  chain.reserve(2000);
  for (int i = 0; i < 2000; ++i) chain.push_back({i + 1, i});
  CHECK_THAT(capped_refusal({{"a.fbx", text_fbx(2000, chain)}}), says("levels of nested nodes are past the limit"));
  for (int i = 0; i < 40; ++i) chain.push_back({i + 1, i});
  CHECK_THAT(capped_refusal({{"a.fbx", text_fbx(40, chain)}}), says("nodes are past the limit of 2097152"));
  CHECK_THAT(capped_refusal({{"a.fbx", text_fbx(2, {{1, 0}, {2, 1}, {1, 2}})}}), says("cycle"));
  for (const char* link : {"\"OO\",1e12,2", "\"O7\", 1, 2"}) {
    CHECK_THAT(capped_refusal({{"a.fbx", text_fbx(2, {{1, 0}, {2, 1}}) + "C: " + link}}), says("cycle"));
  }
  CHECK_THAT(capped_refusal({{"a.fbx", std::string(2000, '{')}}), says("levels of nested nodes"));

  const auto number = [](std::int64_t value) { return "L" + bytes_of({value}); };
  const std::string link = "S" + bytes_of({2}) + "OO" + number(7);
  CHECK_THAT(
      capped_refusal({{"a.fbx", binary_fbx({{"Model", number(7)}, {"C", link + number(0)}, {"C", link + number(7)}})}}),
      says("node \"7\" lies on a cycle"));
}

TEST_CASE("A binary STL or PLY past the limit is refused as such when it cannot be mapped into memory") {
  const ScratchFolder folder;
  const fs::path stl = folder.write("a.stl", std::string(80, '\0') + bytes_of({4'000'000'000U}));
  const fs::path ply =
      folder.write("a.ply", "ply\nformat binary_little_endian 1.0\nelement face 4000000000\nend_header\n");
  for (const fs::path& file : {stl, ply}) fs::resize_file(file, 200'000'000'084);
  std::uint64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  rlimit previous{};
  getrlimit(RLIMIT_AS, &previous);
  const rlimit lowered{std::min<rlim_t>(4096 * pages + (1ULL << 32), previous.rlim_max), previous.rlim_max};
  REQUIRE(setrlimit(RLIMIT_AS, &lowered) == 0);
  for (const fs::path& file : {stl, ply}) CHECK_THROWS_WITH(load_scene(file), says("triangles are past the limit"));
  setrlimit(RLIMIT_AS, &previous);
}

TEST_CASE("A primitive that uses a few vertices of a long buffer takes no memory for the rest") {
  Gltf gltf;
  gltf.set("@/indices", gltf.accessor("SCALAR", Gltf::float32, bytes_of<std::uint32_t>({9'999'999, 0, 5'000'000})));
  gltf.set("/accessors/1/componentType", "5125").set("/accessors/0/count", "1e7");
  gltf.set("/bufferViews/0/byteLength", "12e7");
  const ScratchFolder folder;
  const fs::path buffer = folder.write("a.bin", gltf.buffer());
  fs::resize_file(buffer, 120'000'000);
  std::fstream(buffer).seekp(0) << bytes_of<float>({1, 0, 0});
  std::fstream(buffer).seekp(60'000'000) << bytes_of<float>({0, 2, 0});
  const fs::path file = folder.write("a.gltf", gltf.text("a.bin"));
  const AllocationCap cap(small);
  CHECK(triangles_of(load_scene(file)).at(0) == Corners{{{0, 0, 0}, {1, 0, 0}, {0, 2, 0}}});
}

TEST_CASE("Counts that a DAE or an OFF file cannot hold are refused before Assimp allocates by them") {
  const std::string dae = read_file(WARPATH_SEEDS "/dae/scene.dae");
  CHECK_THAT(capped_refusal({{"a.dae", replaced(dae, "count=\"12\"", "count=\"2000000000\"")}}), says("cannot hold"));
  CHECK_THAT(capped_refusal({{"a.off", "OFF\n20000000 10000000 0\n0 0 0\n"}}), says("truncated"));
}

TEST_CASE("glTF nodes nest to any depth") {
  constexpr int depth = 5000;
  std::string nodes = "[";
  for (int i = 1; i < depth; ++i) nodes += fmt::format(R"({{"children": [{}], "translation": [0, 0, 1]}},)", i);
  CHECK(triangles_of(load(Gltf().set("/nodes", nodes + R"({"mesh": 0}])").glb())).at(0)[0] == Double3{0, 0, depth - 1});
}

TEST_CASE("A loop over blocks is finished although the task around it has been cancelled") {
  std::vector<int> items(100'000);
  tbb::task_group group;
  group.run_and_wait([&] {
    group.cancel();
    import::for_each_item(items, [](int& item) { ++item; });
  });
  CHECK(std::ranges::count(items, 1) == 100'000);
}

TEST_CASE("A primitive of many blocks, in a file large enough to be mapped, keeps every valid triangle in order") {
  constexpr std::uint32_t count = 20'000;
  std::string positions;
  std::string indices;
  std::vector<Corners> expected;
  for (std::uint32_t i = 0; i < count; ++i) {
    const auto x = static_cast<float>(i);
    const float top = i % 1000 == 0 ? 0 : 1;
    positions += bytes_of<float>({x, 0, 0, x + 1, 0, 0, x, top, 0, 9, 9, 9});  // the fourth is unused
    indices += bytes_of<std::uint32_t>({4 * i, 4 * i + 1, 4 * i + 2});
    if (top > 0) expected.push_back({{{x, 0, 0}, {x + 1, 0, 0}, {x, 1, 0}}});
  }
  Gltf gltf;
  gltf.set("@/attributes/POSITION", gltf.accessor("VEC3", Gltf::float32, positions));
  gltf.set("@/indices", gltf.accessor("SCALAR", Gltf::float32, indices)).set("/accessors/2/componentType", "5125");
  const ScratchFolder folder;
  fs::resize_file(folder.write("a.bin", gltf.buffer()), 1 << 25);
  const Scene scene = load_scene(folder.write("a.gltf", gltf.text("a.bin")));
  CHECK((triangles_of(scene) == expected));
  CHECK(first_primitive(scene).positions.size() == 3 * expected.size());
  CHECK_THAT(warnings_of(scene), says("triangles dropped: 20\n"));
}

}  // namespace
}  // namespace warpath::test
