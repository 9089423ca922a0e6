// The meshes and instances of an export.
#include "test/export/fixture.h"

namespace warpath {
namespace {

Double3 front_of(const Primitive& mesh, std::size_t triangle = 0) {
  const auto corner = [&](int i) { return widen(mesh.positions[mesh.triangles.at(triangle)[i]]); };
  return unit(cross(corner(1) - corner(0), corner(2) - corner(0)));
}

TEST_CASE_METHOD(Export, "a mirrored mesh keeps its front, and its normals are turned to it") {
  scene.instances[0].to_world = mirrored_at(5);
  triangle().normals = {{0.6F, 0, -0.8F}, {0, 0, -1}, {0, 0, -1}};
  const Primitive written = to(GENERATE(Peer::mitsuba, Peer::pbrt)).mesh();
  CHECK(front_of(written) == Double3{0, 0, 1});
  const std::uint32_t first = written.triangles[0][0];
  CHECK(written.positions[first] == Float3{5, 0, 0});
  CHECK(written.normals.at(first)[0] == Approx(0.6));
  CHECK(written.normals.at(first)[2] == Approx(0.8));
}

TEST_CASE_METHOD(Export, "a repeated mesh stays an instance unless it emits") {
  scene.instances.push_back({0, mirrored_at(5)});
  CHECK(to(Peer::mitsuba).count(R"(type="instance")") == 2);
  CHECK(to(Peer::pbrt).count("ObjectInstance") == 2);
  CHECK(count("ConcatTransform [-1 0 0 0 0 1 0 0 0 0 1 0 5 0 0 1]") == 1);
  CHECK(mesh().triangles.size() == 1);

  material().emission = {1, 2, 3};
  CHECK(to(Peer::pbrt).count("ObjectInstance") == 0);
  CHECK(count(R"("rgb L" [1 2 3] "bool twosided" false)") == 1);
  CHECK(mesh().triangles.size() == 2);
  CHECK(front_of(mesh(), 1) == Double3{0, 0, 1});
}

TEST_CASE_METHOD(Export, "a two-sided emitter gets a back in Mitsuba") {
  material().emission = {1, 1, 1};
  material().double_sided = true;
  CHECK(to(Peer::mitsuba).count(R"(<emitter type="area")") == 2);
  CHECK(front_of(mesh()) == Double3{0, 0, -1});
  CHECK(mesh().positions[0][2] < 0);
  CHECK(front_of(mesh("</shape>")) == Double3{0, 0, 1});
}

TEST_CASE_METHOD(Export, "an animated scene is exported in its pose at the settings' time") {
  scene.animation.emplace().nodes.emplace_back().tracks = {
      {.property = AnimationTrack::Property::translation, .times = {0, 1}, .values = {0, 0, 0, 4, 0, 0}}};
  scene.instances[0] = {.dynamic = true, .node = 0};
  settings.camera.node = 0;
  settings.time = 0.5;
  settings.shutter = 0.25;
  CHECK(std::ranges::max(to(Peer::pbrt).mesh().positions)[0] == 3);
  CHECK(numbers("Translate") == Numbers{-2, 0, 0});
  CHECK_THAT(warnings, ContainsSubstring("motion blur is left out"));
}

TEST_CASE_METHOD(Export, "a scene far from zero is exported as it would be at zero") {
  const Peer peer = GENERATE(Peer::mitsuba, Peer::pbrt);
  scene.lights = {{.position = {0.125F, 0.25F, 1}}};
  settings.camera.eye = {0.125, 0, 2};
  const std::string at_zero = to(peer).text;
  scene.origin = scene.lights[0].offset = {5e8, 0, -4e9};
  scene.instances[0].to_world = from_columns({1, 0, 0}, {0, 1, 0}, {0, 0, 1}, scene.origin);
  settings.camera.eye = settings.camera.eye + scene.origin;
  CHECK(to(peer).text == at_zero);  // a mesh's name is a hash of its contents
}

}  // namespace
}  // namespace warpath
