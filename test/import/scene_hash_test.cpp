// The scene hash, and the table of material fields that it is built from.
#include "host/scene/scene_hash.h"

#include <set>

#include "host/scene/material_fields.h"
#include "test/import/inputs.h"

namespace warpath::test {
namespace {

void change(float& value) { value = 0.125F; }
void change(Float3& value) { value[1] = 0.125F; }
void change(bool& value) { value = !value; }
void change(AlphaMode& value) { value = AlphaMode::blend; }
void change(std::optional<Texture>& value) { value.emplace(); }

TEST_CASE("Each material field changes the scene hash in a way of its own, except culling") {
  std::set<std::string> hashes{hash_of(Scene{.materials = {Material{}}})};
  for (const MaterialField& field : material_table::rows) {
    INFO(field.name);
    Material material;
    std::visit([&](auto member) { change(material.*member); }, field.member);
    CHECK(hashes.insert(hash_of(Scene{.materials = {material}})).second != material.cull_back_faces);
  }
}

TEST_CASE("Each material field's default lies in its range") {
  const Material material;
  for_each_field(material, [](const MaterialField& field, const auto& value) {
    INFO(field.name);
    if constexpr (std::is_same_v<decltype(value), const float&>) {
      if (field.range) CHECK((value >= field.range->low && value <= field.range->high));
    }
  });
}

TEST_CASE("Polygons and OBJ's numbers give the hashes of version 0.1") {
  const std::string obj =
      "v 1.1 0.7 3e-5\nv 12.3457 0.3 0\nv 11.9 9.87654 0\nv 6.1 2.2 0\nv 1.3 9.1 0\nvt 0.3 0.9\nvn 0 0.6 0.8\nf 1 2 3 "
      "4 5\nusemtl a\nf 1/1/1 2/1/1 4/1/1 5/1/1\n";
  const std::string ply =
      "ply\nformat ascii 1.0\nelement vertex 5\nproperty float x\nproperty float y\nproperty float z\nelement face "
      "3\nproperty list uchar int vertex_indices\nend_header\n0 0 0\n3 0 0\n3 3 0\n2 1 0\n0 3 1\n3 0 1 4\n4 0 1 2 3\n5 "
      "0 1 2 3 4\n";
  CHECK(hash_of(load({{"a.obj", obj}})) == "b2091bc110413ad5");
  CHECK(hash_of(load({{"a.ply", ply}})) == "5fde34dedb7b9929");
}

}  // namespace
}  // namespace warpath::test
