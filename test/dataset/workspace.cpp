#include "test/dataset/workspace.h"

#include <sstream>

#include <catch2/catch_test_macros.hpp>
#include <fmt/format.h>

#include "host/system/files.h"

namespace warpath::test {

namespace fs = std::filesystem;

std::string box(double length) {
  std::string obj;
  for (int i = 0; i < 8; ++i) obj += fmt::format("v {} {} {}\n", 1 + i % 2 * length, 2 + i / 2 % 2, i < 4 ? 3 : 3.5);
  return obj + "f 1 3 4 2\nf 5 6 8 7\nf 1 2 6 5\nf 3 7 8 4\nf 1 5 7 3\nf 2 4 8 6\n";
}

fs::path Workspace::add(const std::string& name, std::string_view contents) const {
  return write("models/" + name, contents);
}

void Workspace::add_with_material(const std::string& stem, const std::string& material) const {
  add(stem + ".mtl", "newmtl own\n" + material + '\n');
  add(stem + ".obj", fmt::format("mtllib {}.mtl\nusemtl own\n{}", fs::path(stem).filename().string(), box()));
}

DatasetRequest Workspace::request(const std::string& output) const {
  return {.inputs = {path() / "models"},
          .output = path() / output,
          .views = {.count = 2},
          .samples = 2,
          .staging = {.size = std::array{16U, 12U}},
          .device = {.kind = DeviceChoice::Kind::cpu, .threads = 2},
          .program = "/proc/self/exe"};
}

Words Workspace::command(const std::string& output) {
  return {"dataset", "models", "-o", output, "--views=2", "--spp=2", "--size=16x12", "--device=cpu", "--threads=2"};
}

std::map<std::string, Json> Workspace::manifest(const std::string& output) const {
  std::map<std::string, Json> lines;
  std::istringstream text(read_file(path() / output / "manifest.jsonl"));
  for (std::string line; std::getline(text, line);) {
    const Json json = Json::parse(line);
    const std::string asset = json.at("asset");
    const std::size_t start = asset.find("models/");
    REQUIRE(lines.emplace(start == std::string::npos ? asset : asset.substr(start + 7), json).second);
  }
  return lines;
}

fs::path Workspace::folder_of(const std::string& asset, const std::string& output) const {
  return path() / output / manifest(output).at(asset).at("output").get<std::string>();
}

Json Workspace::transforms_of(const std::string& asset, const std::string& output) const {
  return Json::parse(read_file(folder_of(asset, output) / "transforms.json"));
}

Files Workspace::files_of(const std::string& asset, const std::string& output) const {
  const fs::path folder = folder_of(asset, output);
  Files files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) files[entry.path().lexically_relative(folder)] = read_file(entry.path());
  }
  REQUIRE(files.erase("asset.json") == 1);
  return files;
}

std::string error_of(const Workspace& space, const std::string& asset) {
  const Json line = space.manifest().at(asset);
  REQUIRE(line["status"] == "failed");
  CHECK(line["output"].is_null());
  return line["error"];
}

std::size_t count_entries(const fs::path& folder) { return std::distance(fs::directory_iterator(folder), {}); }

void add_boxes(const Workspace& space, int count) {
  for (int i = 0; i < count; ++i) space.add(fmt::format("{:02}.obj", i), box(1 + i));
}

}  // namespace warpath::test
