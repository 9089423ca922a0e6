#include "host/scene/animation/clip_bounds.h"

#include <map>
#include <numbers>
#include <set>

#include <tbb/parallel_for.h>

#include "host/scene/animation/deform.h"
#include "host/scene/transform.h"

namespace warpath {
namespace {

// The instants together visit about this many vertices. An instance counts as at least the second figure.
constexpr std::uint64_t vertex_budget = 1 << 23;
constexpr std::uint64_t instance_cost = 64;
constexpr std::uint64_t least_instants = 16;
constexpr std::uint64_t most_instants = 1024;

// A motion turns back at its keys, so those count first, if they are few enough. The others follow the golden ratio,
// since equal steps could meet a periodic motion in one phase only.
std::vector<double> instants_of(const Animation& animation, std::size_t count) {
  const double duration = animation.clip.duration;
  std::set<double> times;
  for (const AnimationNode& node : animation.nodes) {
    for (const AnimationTrack& track : node.tracks) {
      for (std::size_t key = 0; key < track.times.size() && times.size() <= count / 2; ++key)
        times.insert(std::clamp(track.times[key], 0.0, duration));
    }
  }
  if (times.size() > count / 2) times.clear();
  times.insert({0, duration});
  for (std::size_t i = 1, more = count - times.size(); i <= more; ++i)
    times.insert(std::fmod(static_cast<double>(i) * std::numbers::phi, 1) * duration);
  return {times.begin(), times.end()};
}

std::vector<Double3> deformed_vertices(const Mesh& mesh, const MeshPose& pose) {
  std::vector<Double3> points;
  for (const Primitive& primitive : mesh.primitives) {
    for (std::size_t i = 0; i < primitive.positions.size(); ++i)
      points.push_back(deformed_position(primitive, pose, i));
  }
  return points;
}

}  // namespace

std::vector<Extent> boxes_over_clip(const Scene& scene) {
  if (!scene.animation) return {};
  std::map<std::uint32_t, std::vector<const Instance*>> by_mesh;
  std::map<std::uint32_t, std::vector<Double3>> rest;
  std::uint64_t cost = instance_cost + scene.animation->nodes.size();
  for (const Instance& instance : scene.instances) {
    if (!is_animated(scene, instance)) continue;
    by_mesh[instance.mesh].push_back(&instance);
    if (!rest.contains(instance.mesh)) rest[instance.mesh] = used_vertices(scene.meshes[instance.mesh]);
    cost += std::max<std::uint64_t>(rest[instance.mesh].size(), instance_cost);
  }
  if (by_mesh.empty()) return {};

  const std::vector<double> times =
      instants_of(*scene.animation, std::clamp(vertex_budget / cost, least_instants, most_instants));
  std::vector<std::vector<Extent>> boxes(times.size());
  tbb::parallel_for(std::size_t{0}, times.size(), [&](std::size_t instant) {
    const Pose pose(*scene.animation, times[instant]);
    for (const auto& [index, instances] : by_mesh) {
      const Mesh& mesh = scene.meshes[index];
      const auto deformed = deforms(mesh) ? deformed_vertices(mesh, pose.of(mesh)) : std::vector<Double3>();
      const std::vector<Double3>& points = deformed.empty() ? rest.at(index) : deformed;
      for (const Instance* instance : instances) {
        const std::optional<Transform> to_world = pose.to_world(*instance);
        if (!to_world || points.empty()) continue;
        Extent& box = boxes[instant].emplace_back();
        for (const Double3& point : points) box.grow(map_point(*to_world, point));
      }
    }
  });
  std::vector<Extent> all;
  for (const std::vector<Extent>& some : boxes) all.insert(all.end(), some.begin(), some.end());
  return all;
}

}  // namespace warpath
