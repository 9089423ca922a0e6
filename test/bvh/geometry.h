// Seeded geometry and rays for the tests of trees.
#pragma once

#include <random>

#include "bvh/build/tree.h"

namespace warpath::bvh::test {

// The standard fixes the engine's numbers but not those of its distributions.
class Random {
 public:
  explicit Random(std::uint32_t seed) : engine_(seed) {}

  std::uint32_t below(std::size_t count) { return engine_() % count; }
  float between(float low, float high) { return mix(low, high, static_cast<float>(engine_() >> 8) * 0x1p-24F); }
  Vec3 in_cube(float radius) { return {between(-radius, radius), between(-radius, radius), between(-radius, radius)}; }
  Vec3 direction();
  Vec3 on(const Triangle& triangle);

 private:
  std::mt19937 engine_;
};

using Triangles = std::vector<Triangle>;

struct Geometry {
  std::vector<SourceMesh> meshes;
  std::vector<SourceInstance> instances;

  Geometry() = default;
  explicit Geometry(const Triangles& triangles) { add_mesh(triangles); }

  // Ids run on from the last mesh's, and every third triangle is filtered.
  void add_mesh(const Triangles& triangles);

  Tree build(Layout layout, Builder builder) const { return build_tree(meshes, instances, layout, builder); }
};

// These fill the cube from -1 to 1, roughly.
Triangles soup(int count, float size, Random& random);
Triangles slivers(int count, Random& random);  // long, thin and diagonal
Triangles walls(int count, Random& random);    // across an axis, with corners up to an ulp out of their plane
Triangles clutter(int count, Random& random);  // all of those, some twice, and some without area

// The closed surface of that cube, in squares of which `cells` make an edge. The ball is the same on the unit sphere.
Triangles cube(int cells);
Triangles ball(int cells);

// Nested around the origin, each `ratio` times the size of the last.
Triangles growing(int count, float first_size, float ratio);

Triangles moved(Triangles triangles, float scale, Vec3 shift);

// Scales, turns around `axis`, and shifts.
Placement place(Vec3 scale, Vec3 axis, float radians, Vec3 shift);

// Turned, mirrored, stretched and coincident instances around `center`, of meshes from empty to some hundred triangles.
Geometry crowd(int instances, Vec3 center, Random& random);

// Each runs through a point of some triangle, from up to `distance` away. A quarter have a finite limit.
std::vector<Ray> rays_at(const Geometry& geometry, int count, float distance, Random& random);

}  // namespace warpath::bvh::test
