// Few instances are copied into world space, and give the picture that they give as instances.
#include "host/compile/compiled_scene.h"
#include "test/render/studio.h"

namespace warpath::test {
namespace {

// A large ball, and so many instances of a glowing one that has a quarter of its faces. Every other one is mirrored.
Shot balls(int instances, int subdivisions = 5) {
  Shot shot;
  shot.look({0, 0, 9}, {0, 0, 0}, 30);
  shot.add(ball(subdivisions, true), lambert(0.7F));
  std::vector<Transform> places;
  places.reserve(instances);
  for (int i = 0; i < instances; ++i) places.push_back(moved({i - 2.0, 1.6, 1}, {i % 2 == 0 ? 0.4 : -0.4, 0.3, 0.4}));
  shot.add(ball(subdivisions - 1, true), lamp(3), places);
  return shot;
}

bool has_instances(const Shot& shot) { return !compile_scene(shot.scene, shot.lighting).geometry.instances.empty(); }

}  // namespace

TEST_CASE("Instances are flattened while their copies at most double the scene") {
  CHECK(!has_instances(balls(2)));
  CHECK(!has_instances(balls(5)));
  CHECK(has_instances(balls(7)));
  CHECK(has_instances(balls(2, 2)));
}

DEVICE_TEST_CASE("Flattened instances count once, and give the picture of dynamic ones") {
  const Shot flattened = balls(4);
  Shot dynamic = flattened;
  dynamic.scene.instances.back().dynamic = true;
  REQUIRE(has_instances(dynamic));
  CHECK(Renderer(flattened.scene, flattened.lighting, device).triangles() == 20480 + 5120);
  CHECK(within_four_errors(flattened.image(device, 512), dynamic.mean(device, 4096), 2e-3));
}

}  // namespace warpath::test
