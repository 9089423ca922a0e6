// Embree shares no code with warpath, so it would show a fault that the trees and brute force have in common.
#include <algorithm>
#include <array>
#include <memory>
#include <numeric>

#include <catch2/catch_test_macros.hpp>
#include <embree4/rtcore.h>

#include "bvh/build/validation.h"
#include "test/bvh/answers.h"

namespace warpath::bvh::test {
namespace {

class Embree {
 public:
  explicit Embree(const Geometry& geometry) : geometry_(geometry) {
    for (const SourceMesh& mesh : geometry.meshes) {
      RTCScene scene = add_scene();
      if (!mesh.empty()) attach(scene, triangles_of(mesh));
      rtcCommitScene(scene);
    }
    top_ = geometry.instances.empty() ? scenes_.front().get() : add_scene();
    for (const SourceInstance& instance : geometry.instances) attach(top_, instance_of(instance));
    rtcCommitScene(top_);
    REQUIRE(rtcGetDeviceError(device_.get()) == RTC_ERROR_NONE);
  }

  Answer closest_hit(const Ray& ray) const {
    const auto& [origin, direction, limit] = ray;
    RTCRayHit query{};
    query.ray = {origin.x, origin.y, origin.z, 0, direction.x, direction.y, direction.z, 0, limit, ~0U, 0, 0};
    query.hit.geomID = RTC_INVALID_GEOMETRY_ID;
    rtcIntersect1(top_, &query);
    if (query.hit.geomID == RTC_INVALID_GEOMETRY_ID) return {};
    const bool flat = geometry_.instances.empty();
    const std::uint32_t instance = flat ? 0 : query.hit.instID[0];
    const SourceMesh& mesh = geometry_.meshes[flat ? 0 : geometry_.instances[instance].mesh];
    return {true, query.ray.tfar, instance, mesh[query.hit.primID].id};
  }

 private:
  RTCScene add_scene() {
    RTCScene scene = scenes_.emplace_back(rtcNewScene(device_.get()), rtcReleaseScene).get();
    rtcSetSceneFlags(scene, RTC_SCENE_FLAG_ROBUST);
    return scene;
  }

  static void attach(RTCScene scene, RTCGeometry part) {
    rtcCommitGeometry(part);
    rtcAttachGeometry(scene, part);
    rtcReleaseGeometry(part);
  }

  RTCGeometry triangles_of(const SourceMesh& mesh) const {
    RTCGeometry part = rtcNewGeometry(device_.get(), RTC_GEOMETRY_TYPE_TRIANGLE);
    auto* corners = static_cast<Triangle*>(
        rtcSetNewGeometryBuffer(part, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, sizeof(Vec3), 3 * mesh.size()));
    auto* indices = static_cast<unsigned*>(
        rtcSetNewGeometryBuffer(part, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, 3 * sizeof(unsigned), mesh.size()));
    std::ranges::transform(mesh, corners, &SourceTriangle::corners);
    std::iota(indices, indices + 3 * mesh.size(), 0U);
    return part;
  }

  RTCGeometry instance_of(const SourceInstance& instance) const {
    const auto& [x, y, z] = instance.placement.to_world;
    const Vec3 shift = instance.placement.translation;
    const std::array matrix{x.x, x.y, x.z, shift.x, y.x, y.y, y.z, shift.y, z.x, z.y, z.z, shift.z};
    RTCGeometry part = rtcNewGeometry(device_.get(), RTC_GEOMETRY_TYPE_INSTANCE);
    rtcSetGeometryInstancedScene(part, scenes_[instance.mesh].get());
    rtcSetGeometryTransform(part, 0, RTC_FORMAT_FLOAT3X4_ROW_MAJOR, matrix.data());
    return part;
  }

  const Geometry& geometry_;
  std::unique_ptr<RTCDeviceTy, decltype(&rtcReleaseDevice)> device_{rtcNewDevice(nullptr), rtcReleaseDevice};
  std::vector<std::unique_ptr<RTCSceneTy, decltype(&rtcReleaseScene)>> scenes_;
  RTCScene top_ = nullptr;
};

// Coincident triangles may swap, and the distance to a triangle that a ray grazes is ill-conditioned.
bool agree(const Answer& a, const Answer& b) {
  const float tolerance = a.instance == b.instance && a.id == b.id ? 1e-2F : 1e-4F;
  return a.found == b.found && fabsf(a.distance - b.distance) <= tolerance;
}

// The two triangle tests round differently, so they may disagree on a ray that passes within rounding of an edge or
// ends on a surface. That excuses one ray in a thousand, and only where the tree has brute force's answer.
void require_embree_hits(const Geometry& geometry, std::vector<Ray> rays) {
  // A ray aimed at a triangle without area would run exactly through an edge or a corner of another.
  Random random(23);
  for (Ray& ray : rays) ray.origin += random.in_cube(2e-3F);

  const Embree embree(geometry);
  std::vector<Answer> expected(rays.size());
  std::ranges::transform(rays, expected.begin(), [&](const Ray& ray) { return embree.closest_hit(ray); });
  REQUIRE(std::ranges::count_if(expected, &Answer::found) > std::ssize(rays) / 2);

  for_each_tree(geometry, [&](const Tree& tree) {
    std::size_t disputed = 0;
    for (std::size_t i = 0; i < rays.size(); ++i) {
      const Answer answer = closest_hit(tree, rays[i]);
      if (agree(answer, expected[i]) && any_hit(tree, rays[i]) == expected[i].found) continue;
      REQUIRE(answer == brute_force(geometry, rays[i]));
      REQUIRE(++disputed <= rays.size() / 1000);
    }
  });
}

}  // namespace

TEST_CASE("long thin diagonal triangles, cut by spatial splits, give Embree's hits") {
  Random random(20);
  Triangles triangles = slivers(500, random);
  std::ranges::copy(soup(10'000, 0.02F, random), std::back_inserter(triangles));
  const Geometry geometry(triangles);
  const Validation validation = validate(geometry.build(Layout::bvh4, Builder::sbvh), geometry.meshes, {});
  REQUIRE(validation.statistics.triangle_records > triangles.size() + 1000);

  const Geometry targets(Triangles(triangles.begin(), triangles.begin() + 500));
  require_embree_hits(geometry, rays_at(targets, 20'000, 0.2F, random));
}

TEST_CASE("clutter gives Embree's hits") {
  Random random(21);
  const Geometry geometry(clutter(10'000, random));
  require_embree_hits(geometry, rays_at(geometry, 20'000, 0.5F, random));
}

TEST_CASE("instances give Embree's hits") {
  Random random(22);
  const Geometry geometry = crowd(100, {}, random);
  require_embree_hits(geometry, rays_at(geometry, 20'000, 1, random));
}

}  // namespace warpath::bvh::test
