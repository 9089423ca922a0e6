// Exports a small scene, and reads it back by the peers' own conventions. test/peers/ renders exports.
#pragma once

#include <algorithm>
#include <iterator>
#include <sstream>

#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <fmt/ranges.h>

#include <warpath/export.h>
#include <warpath/image.h>

#include "host/scene/transform.h"
#include "host/system/files.h"
#include "test/export/pbrt_syntax.h"
#include "test/support/scratch_folder.h"

namespace warpath {

namespace fs = std::filesystem;
using Catch::Approx;
using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::Equals;
using Numbers = std::vector<double>;

// A Lambertian triangle that faces +Z, with an image upright on it.
inline Scene one_triangle() {
  const Primitive triangle{.triangles = {{0, 1, 2}},
                           .positions = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}},
                           .uvs = {{{{0, 1}, {1, 1}, {0, 0}}, {}}}};
  return {.meshes = {{"triangle", {triangle}}},
          .instances = {{}},
          .materials = {{.name = "matte", .base_color = {0.5F, 0.25F, 1}, .metallic = 0, .specular = 0}},
          .bitmaps = {{"two", 2, 1, std::vector<std::uint8_t>{128, 255, 255, 0, 255, 0, 255, 255}}}};
}

struct Export {
  const Export& to(Peer peer) {
    const Exported exported = export_scene(scene, lighting, settings, samples, peer, folder.path());
    text = read_file(exported.file);
    warnings = fmt::format("{}", fmt::join(exported.warnings, "\n"));
    if (peer == Peer::pbrt) CHECK_THAT(test::find_pbrt_error(text, folder.path()), Equals(""));
    return *this;
  }

  // What follows `key` in the scene's file.
  std::istringstream after(const std::string& key) const {
    REQUIRE_THAT(text, ContainsSubstring(key));
    return std::istringstream(text.substr(text.find(key) + key.size()));
  }

  Numbers numbers(const std::string& key) const {
    std::istringstream rest = after(key);
    return {std::istream_iterator<double>(rest), {}};
  }

  // The first file of `subfolder` that is named after `key`.
  fs::path file(const std::string& subfolder, const std::string& key = {}) const {
    const std::string rest = after(key).str();
    const std::size_t start = rest.find(subfolder + "/");
    REQUIRE(start != std::string::npos);
    return folder / rest.substr(start, rest.find('"', start) - start);
  }

  std::size_t count(const std::string& key) const {
    std::size_t found = 0;
    for (std::size_t at = text.find(key); at != std::string::npos; at = text.find(key, at + 1)) ++found;
    return found;
  }

  std::vector<float> texels(const char* channel, const std::string& key = {}) const {
    return read_image(file("textures", key)).find(channel)->values;
  }

  Primitive mesh(const std::string& key = {}) const {
    return load_scene(file("meshes", key)).meshes.at(0).primitives.at(0);
  }
  Material& material() { return scene.materials[0]; }
  Primitive& triangle() { return scene.meshes[0].primitives[0]; }

  Scene scene = one_triangle();
  Lighting lighting;
  Settings settings{.width = 40, .height = 80};
  std::uint64_t samples = 7;
  test::ScratchFolder folder;
  std::string text;
  std::string warnings;
};

inline Transform mirrored_at(double x) { return from_columns({-1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {x, 0, 0}); }

}  // namespace warpath
