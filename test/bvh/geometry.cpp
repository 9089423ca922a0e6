#include "test/bvh/geometry.h"

#include <algorithm>
#include <array>

#include "bvh/math/policy.h"

namespace warpath::bvh::test {
namespace {

Vec3 rolled(Vec3 v, int steps) { return {v[steps % 3], v[(steps + 1) % 3], v[(steps + 2) % 3]}; }

template <typename Make>
Triangles generate(int count, const Make& make) {
  Triangles triangles(count);
  std::ranges::generate(triangles, make);
  return triangles;
}

template <typename Map>
Triangles mapped(Triangles triangles, const Map& map) {
  for (Triangle& triangle : triangles) triangle = {map(triangle.a), map(triangle.b), map(triangle.c)};
  return triangles;
}

}  // namespace

Vec3 Random::direction() {
  const float z = between(-1, 1);
  const Vec2 around = ExactMath::on_circle(between(0, 1));
  const float radius = safe_sqrt<ExactMath>(1 - z * z);
  return {around.x * radius, around.y * radius, z};
}

Vec3 Random::on(const Triangle& triangle) {
  const Vec3 on_edge = mix(triangle.b, triangle.c, between(0, 1));
  return mix(triangle.a, on_edge, sqrtf(between(0, 1)));
}

void Geometry::add_mesh(const Triangles& triangles) {
  std::uint32_t id = 0;
  for (const SourceMesh& mesh : meshes) id += mesh.size();
  SourceMesh& mesh = meshes.emplace_back();
  for (const Triangle& triangle : triangles) {
    mesh.push_back({triangle, id, id % 3 == 0});
    ++id;
  }
}

Triangles soup(int count, float size, Random& random) {
  return generate(count, [&] {
    const Vec3 center = random.in_cube(1);
    return Triangle{center + random.in_cube(size), center + random.in_cube(size), center + random.in_cube(size)};
  });
}

Triangles slivers(int count, Random& random) {
  return generate(count, [&] {
    const Vec3 end = random.in_cube(1);
    return Triangle{random.in_cube(0.5F) - end, end, end + random.in_cube(0.02F)};
  });
}

Triangles walls(int count, Random& random) {
  return generate(count, [&] {
    const int axis = static_cast<int>(random.below(3));
    const float level = 0.3F * static_cast<float>(random.below(6)) - 0.7F;
    const auto corner = [&] {
      const float height = random.below(2) == 0 ? level : std::nextafter(level, infinity);
      return rolled({height, random.between(-1, 1), random.between(-1, 1)}, axis);
    };
    return Triangle{corner(), corner(), corner()};
  });
}

Triangles clutter(int count, Random& random) {
  Triangles all = soup(count * 3 / 4, 0.05F, random);
  for (const Triangles& more : {slivers(count / 8, random), walls(count / 50, random)}) {
    all.insert(all.end(), more.begin(), more.end());
  }
  while (std::ssize(all) < count) {
    const auto [a, b, c] = all[random.below(all.size())];
    const std::array<Triangle, 4> copies{{{a, b, c}, {a, b, c}, {a, b, b}, {a, a, a}}};
    all.push_back(copies[random.below(copies.size())]);
  }
  return all;
}

Triangles cube(int cells) {
  Triangles triangles;
  const auto line = [&](int i) { return static_cast<float>(2 * i - cells) / static_cast<float>(cells); };
  for (int face = 0; face < 6; ++face) {
    const auto corner = [&](int u, int v) { return rolled({face < 3 ? -1.0F : 1.0F, line(u), line(v)}, face); };
    for (int u = 0; u < cells; ++u) {
      for (int v = 0; v < cells; ++v) {
        triangles.push_back({corner(u, v), corner(u + 1, v), corner(u + 1, v + 1)});
        triangles.push_back({corner(u, v), corner(u + 1, v + 1), corner(u, v + 1)});
      }
    }
  }
  return triangles;
}

Triangles ball(int cells) { return mapped(cube(cells), normalize<ExactMath>); }

Triangles growing(int count, float first_size, float ratio) {
  return generate(count, [&, size = first_size / ratio]() mutable {
    size *= ratio;
    return Triangle{{size, 0, 0}, {0, size, 0}, {0, 0, size}};
  });
}

Triangles moved(Triangles triangles, float scale, Vec3 shift) {
  return mapped(std::move(triangles), [&](Vec3 corner) { return madd(corner, scale, shift); });
}

Placement place(Vec3 scale, Vec3 axis, float radians, Vec3 shift) {
  axis = normalize<ExactMath>(axis);
  // Rodrigues' formula. The turned axes are the rows of the inverse rotation.
  const auto turn = [&](Vec3 v) {
    return v * cosf(radians) + cross(axis, v) * sinf(radians) + axis * (dot(axis, v) * (1 - cosf(radians)));
  };
  const Vec3 x = turn({1, 0, 0});
  const Vec3 y = turn({0, 1, 0});
  const Vec3 z = turn({0, 0, 1});
  return {.to_object = {x * (1 / scale.x), y * (1 / scale.y), z * (1 / scale.z)},
          .translation = shift,
          .to_world = {Vec3{x.x, y.x, z.x} * scale, Vec3{x.y, y.y, z.y} * scale, Vec3{x.z, y.z, z.z} * scale}};
}

Geometry crowd(int instances, Vec3 center, Random& random) {
  Geometry geometry;
  for (const Triangles& mesh : {clutter(200, random), Triangles{}, soup(1, 1, random), ball(3), cube(1)}) {
    geometry.add_mesh(mesh);
  }
  for (int i = 0; i < instances; ++i) {
    const Vec3 scale{random.between(0.2F, 1) * (i % 2 == 0 ? 1.0F : -1.0F), random.between(0.05F, 2), 1};
    const Vec3 axis = random.direction();
    const float radians = i % 3 == 0 ? 0 : random.between(0, 2 * pi);
    const SourceInstance instance{static_cast<std::uint32_t>(i % geometry.meshes.size()),
                                  place(scale, axis, radians, center + random.in_cube(3))};
    geometry.instances.push_back(i % 7 == 6 ? geometry.instances.back() : instance);
  }
  return geometry;
}

std::vector<Ray> rays_at(const Geometry& geometry, int count, float distance, Random& random) {
  std::vector<Ray> rays;
  while (std::ssize(rays) < count) {
    const SourceInstance instance = geometry.instances.empty()
                                        ? SourceInstance{0, place(splat(1), splat(1), 0, {})}
                                        : geometry.instances[random.below(geometry.instances.size())];
    const SourceMesh& mesh = geometry.meshes[instance.mesh];
    const Vec3 local = mesh.empty() ? Vec3{} : random.on(mesh[random.below(mesh.size())].corners);
    const Vec3 direction = random.direction();
    const Vec3 origin = madd(direction, -random.between(0, distance), instance.placement.point_to_world(local));
    rays.push_back({origin, direction, rays.size() % 4 == 3 ? random.between(0, distance) : infinity});
  }
  return rays;
}

}  // namespace warpath::bvh::test
