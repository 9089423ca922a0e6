// Frames of an animated scene on a device: their poses, their bits, their flow and their motion blur.
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <warpath/animation.h>
#include <warpath/cameras.h>
#include <warpath/error.h>
#include <warpath/placement.h>
#include <warpath/stage.h>

#include "host/image/display/exposure.h"
#include "host/image/planes.h"
#include "host/render/motion/clip_exposure.h"
#include "host/render/scene_state.h"
#include "host/scene/transform.h"
#include "test/render/moving_shots.h"

namespace warpath::test {
namespace {

using Catch::Matchers::ContainsSubstring;
using Property = AnimationTrack::Property;

struct Player {
  Shot shot;
  Context context;
  DeviceScene scene{context, shot.scene, shot.lighting};

  Image at(double time, const Plan& plan = {.samples = 2}) {
    Settings view = shot.settings;
    view.time = time;
    Film film(context, {view});
    context.render(scene, film, plan);
    return film.image();
  }
};

Shot still_at(Shot shot, double time) {
  shot.settings.camera = camera_at(*shot.scene.animation, shot.settings.camera, time);
  shot.scene = scene_at(shot.scene, time);
  return shot;
}

std::size_t count_unlike(const Image& first, const Image& second, const char* channel, float margin) {
  const Plane own = plane_of(first, channel);
  const Plane other = plane_of(second, channel);
  std::size_t count = 0;
  for (std::size_t i = 0; i < own.size(); ++i) count += std::abs(own[i] - other[i]) <= margin ? 0 : 1;
  return count;
}

// The mean of the squared differences of red, over the mean of the variances. It is near 1 if only noise differs.
double excess_over_noise(const Image& image, std::span<const Image> parts) {
  double squares = 0;
  double variance = 0;
  const auto count = static_cast<double>(parts.size());
  for (std::size_t pixel = 0; pixel < count_pixels(image); ++pixel) {
    double difference = plane_of(image, "R")[pixel];
    variance += plane_of(image, variance_names[0])[pixel];
    for (const Image& part : parts) {
      difference -= plane_of(part, "R")[pixel] / count;
      variance += plane_of(part, variance_names[0])[pixel] / (count * count);
    }
    squares += difference * difference;
  }
  return squares / variance;
}

// In world space, by the G-buffer's ids. Each mesh has one instance and one primitive.
std::array<Double3, 3> corners_of(const Scene& scene, std::size_t instance, std::size_t triangle) {
  const Instance& placed = scene.instances.at(instance - 1);
  for (std::size_t mesh = 0; mesh < placed.mesh; ++mesh) triangle -= scene.meshes[mesh].primitives[0].triangles.size();
  const Primitive& primitive = scene.meshes[placed.mesh].primitives[0];
  std::array<Double3, 3> corners{};
  for (std::size_t i = 0; i < 3; ++i)
    corners.at(i) = map_point(placed.to_world, widen(primitive.positions[primitive.triangles.at(triangle - 1)[i]]));
  return corners;
}

Double3 carried(const Double3& point, const std::array<Double3, 3>& from, const std::array<Double3, 3>& to) {
  const Double3 normal = cross(from[1] - from[0], from[2] - from[0]);
  Double3 sum{};
  for (std::size_t i = 0; i < 3; ++i) {
    const Double3 part = cross(from.at((i + 1) % 3) - point, from.at((i + 2) % 3) - point);
    sum = sum + to.at(i) * (dot(part, normal) / dot(normal, normal));
  }
  return sum;
}

std::array<double, 2> pixel_of(const Settings& view, const Double3& point) {
  const Double4x4 pose = world_to_camera(view.camera, CameraAxes::opencv);
  const Double3 seen = map_point(Transform{{pose[0], pose[1], pose[2]}}, point);
  const Intrinsics k = intrinsics_of(view.camera, view.width, view.height);
  return {k.fx * seen[0] / seen[2] + k.cx, k.fy * seen[1] / seen[2] + k.cy};
}

}  // namespace

DEVICE_TEST_CASE("A frame shows the scene as the host poses it") {
  Player player{moving_shot(), Context(device)};
  player.shot.settings.gbuffer = {GBufferLayer::depth, GBufferLayer::normal, GBufferLayer::albedo};
  for (const double time : {0.9, 0.0, 0.4}) {
    const Image frame = player.at(time, {.samples = 64});
    const Image still = still_at(player.shot, time).image(device, 64);
    for (const char* channel : {"GBuffer.depth", "GBuffer.normal.X", "GBuffer.albedo.R"})
      CHECK(count_unlike(frame, still, channel, 5e-3F) <= 1);
    CHECK(excess_over_noise(frame, {&still, 1}) < 3);
    CHECK(count_unlike(frame, player.at(time > 0.5 ? 0.5 : 0.9), "GBuffer.depth", 5e-3F) > 50);
  }
}

DEVICE_TEST_CASE("A camera may move through instances that all stay") {
  Shot shot = moving_stage();
  Instance copy = shot.scene.instances.front();
  copy.to_world = translation_by({0, 0, -1}) * copy.to_world;
  shot.scene.instances.push_back(copy);
  add_panning_camera(shot);
  shot.settings.gbuffer = {GBufferLayer::depth, GBufferLayer::flow};
  Player player{shot, Context(device)};
  REQUIRE(!player.scene.state().compiled.geometry.instances.empty());
  REQUIRE(player.scene.state().compiled.geometry.dynamic_instances.empty());
  CHECK(count_unlike(player.at(0.5), still_at(shot, 0.5).image(device, 2), "GBuffer.depth", 5e-3F) == 0);
}

DEVICE_TEST_CASE("A frame has the same bits alone, in a sequence, on any tree and under any scheduler") {
  Shot shot = moving_shot();
  shot.settings.shutter = GENERATE(0.0, 0.2);
  const std::string alone = pixel_hash(Player{shot, Context(device)}.at(0.6));
  Player player{shot, Context(device)};
  for (const double time : {0.1, 1.0}) CHECK(pixel_hash(player.at(time)) != alone);
  CHECK(pixel_hash(player.at(0.6)) == alone);
  for (const TreeBuilder builder : {TreeBuilder::gpu, TreeBuilder::sbvh, TreeBuilder::sah})
    CHECK(pixel_hash(player.at(0.6, {.samples = 2, .tuning = {.builder = builder}})) == alone);
  for (const Scheduler scheduler : {Scheduler::persistent, Scheduler::exchange, Scheduler::wavefront})
    CHECK(pixel_hash(player.at(0.6, {.samples = 2, .tuning = {.scheduler = scheduler}})) == alone);
  CHECK(pixel_hash(player.at(0.6, {.samples = 2, .tuning = {.layout = TreeLayout::bvh8}})) == alone);
  for (const Specialize specialize : {Specialize::off, Specialize::on})
    CHECK(pixel_hash(player.at(0.6, {.samples = 2, .tuning = {.specialize = specialize}})) == alone);
}

TEST_CASE("A frame needs a kernel for deformation only if vertices move while the shutter is open") {
  const auto blur_of = [](Shot shot, double shutter) {
    shot.settings.shutter = shutter;
    Player player{shot, Context(cpu())};
    player.at(0.6);
    return player.scene.state().workload(shot.settings, 1).features &
           (feature::motion_blur | feature::deformation_blur);
  };
  Shot rigid = moving_stage();
  rigid.add(cube(), lambert(0.5F));
  attach_last(rigid.scene, {.tracks = {linear(Property::scale, {1, 1, 1}, {2, 2, 2})}});
  CHECK(blur_of(rigid, 0.2) == feature::motion_blur);
  CHECK(blur_of(moving_shot(), 0.2) == (feature::motion_blur | feature::deformation_blur));
  CHECK(blur_of(moving_shot(), 0) == 0);
}

DEVICE_TEST_CASE("A shutter may open and close between the frames of one scene") {
  Shot shot = moving_shot();
  const Plan plan{.samples = 2, .tuning = {.builder = GENERATE(TreeBuilder::gpu, TreeBuilder::sbvh)}};
  Player player{shot, Context(device)};
  for (const double shutter : {0.05, 0.0, 0.9, 0.05, 0.0}) {
    player.shot.settings.shutter = shot.settings.shutter = shutter;
    CHECK(pixel_hash(player.at(0.1, plan)) == pixel_hash(Player{shot, Context(device)}.at(0.1)));
  }
}

DEVICE_TEST_CASE("Solids that move are measured at time 0, even when a frame changes which triangles emit") {
  Shot shot = moving_stage();
  add_changing_poster(shot);
  Material glass;
  glass.transmission = 1;
  glass.solid = true;
  shot.add(cube({0.1F, 0.1F, 0.1F}), glass);
  shot.add(cube({50, 50, 50}), glass);
  attach_last(shot.scene, {.tracks = {linear(Property::scale, {0.01F, 0.01F, 0.01F}, {0.02F, 0.02F, 0.02F})}});
  Player player{shot, Context(device)};
  const Overlaps& overlaps = player.scene.state().compiled.materials.overlaps;
  CHECK(std::abs(overlaps.solid_size - 1) < 1e-5);
  for (const double time : {1.0, 0.25, 0.75}) {
    player.at(time);
    CHECK(std::abs(overlaps.solid_size - 1) < 1e-5);
  }
}

DEVICE_TEST_CASE("A camera starts in a skinned solid where that is now, not where it was bound") {
  Shot shot{.settings = {.width = 4, .height = 4, .camera = {.eye = {0, 0, 5}, .fov = 1}}};
  shot.add(square(), lamp(1), {moved({0, 0, 4.5})});
  Material tinted = glass();
  tinted.attenuation_color = {0.25F, 0.25F, 0.25F};
  tinted.attenuation_distance = 0.5F;
  Primitive block = cube();
  const float bound_at = GENERATE(5.0F, 15.0F);
  for (Float3& position : block.positions) position[2] += bound_at;
  block.joint_weights.assign(block.positions.size(), {0, 1});
  shot.add(block, tinted);
  shot.scene.instances.back().dynamic = true;
  const AnimationTrack leave = linear(Property::translation, {0, 0, 5 - bound_at}, {0, 0, 15 - bound_at});
  shot.scene.meshes.back().joints = {{add_node(shot.scene, {.tracks = {leave}})}};
  Player player{shot, Context(device)};
  CHECK(std::abs(mean_of(player.at(0), "R") - 0.25) < 1e-3);
  CHECK(std::abs(mean_of(player.at(1), "R") - 1) < 1e-3);
}

DEVICE_TEST_CASE("A new frame uploads no geometry and keeps the tree's rows") {
  Shot shot = moving_stage();
  add_swinging_box(shot);
  add_bending_ball(shot);
  Player player{shot, Context(device)};
  player.at(0);
  const DeviceScene::State& state = player.scene.state();
  const auto versions = state.compiled.versions;
  const std::shared_ptr<const ResidentTree> first = state.residents.front()->tree();
  player.at(0.5);
  CHECK(state.compiled.versions == versions);
  CHECK(state.residents.front()->tree()->view.rows == first->view.rows);
}

DEVICE_TEST_CASE("An instance is not seen, and gives no light, while it is hidden or has no size") {
  Shot shot{.settings = {.width = 4, .height = 4, .camera = {.eye = {0, 0, 5}, .fov = 5}}};
  shot.add(square(), lamp(2));
  const AnimationTrack blink{Property::visibility, AnimationTrack::Interpolation::step, {0, 0.5}, {0, 1}};
  const AnimationTrack grow{Property::scale, AnimationTrack::Interpolation::step, {0, 0.5}, {0, 0, 0, 1, 1, 0}};
  attach_last(shot.scene, {.tracks = {GENERATE_COPY(blink, grow)}});
  Player player{shot, Context(device)};
  CHECK(mean_of(player.at(0.4), "R") == 0);
  CHECK(mean_of(player.at(0.5), "R") == 2);
  player.shot.settings.shutter = 1;
  CHECK(std::abs(mean_of(player.at(0.25, {.samples = 256}), "R") - 1.5) < 0.01);
}

DEVICE_TEST_CASE("The flow leads to the same point of the surface, within 0.01 pixel") {
  Shot shot = moving_shot();
  using enum GBufferLayer;
  shot.settings.width = shot.settings.height = 48;
  shot.settings.fps = 8;
  shot.settings.gbuffer = {position, instance, triangle, flow, flow_backward};
  const Image frame = Player{shot, Context(device)}.at(0.5, {.samples = 1});
  const Shot now = still_at(shot, 0.5);
  for (const auto& [layer, time] : {std::pair("GBuffer.flow", 0.625), {"GBuffer.flow_backward", 0.375}}) {
    const Shot then = still_at(shot, time);
    double worst = 0;
    double longest = 0;
    for (std::uint32_t y = 0; y < 48; ++y) {
      for (std::uint32_t x = 0; x < 48; ++x) {
        const auto at = [&](const std::string& channel) -> double { return value_at(frame, channel, x, y); };
        const auto corners = [&](const Shot& still) {
          return corners_of(still.scene, std::lround(at("GBuffer.instance")), std::lround(at("GBuffer.triangle")));
        };
        if (at("GBuffer.instance") == 0) continue;
        const Double3 point{at("GBuffer.position.X"), at("GBuffer.position.Y"), at("GBuffer.position.Z")};
        const auto [to_x, to_y] = pixel_of(then.settings, carried(point, corners(now), corners(then)));
        const std::array step{at(layer + std::string(".X")), at(layer + std::string(".Y"))};
        worst = std::max(worst, std::hypot(x + 0.5 + step[0] - to_x, y + 0.5 + step[1] - to_y));
        longest = std::max(longest, std::hypot(step[0], step[1]));
      }
    }
    CHECK(worst < 0.01);
    CHECK(longest > 4);
  }
}

DEVICE_TEST_CASE("A still scene has the flow of its camera, and none if that stays") {
  Shot shot;
  shot.add(square(), lambert(1));
  shot.settings.camera = {.eye = {0, 0, 5}, .orthographic_height = 1};
  shot.settings.next_camera = {.eye = {0.25, 0.125, 5}, .orthographic_height = 1};
  shot.settings.gbuffer = {GBufferLayer::flow, GBufferLayer::flow_backward};
  const Image image = shot.image(device, 1);
  CHECK(std::abs(value_at(image, "GBuffer.flow.X", 2, 5) + 2) < 1e-4);
  CHECK(std::abs(value_at(image, "GBuffer.flow.Y", 2, 5) - 1) < 1e-4);
  CHECK(std::ranges::count(plane_of(image, "GBuffer.flow_backward.X"), 0) == 64);
}

TEST_CASE("The flow of a turntable leads to its next view, in which the animation has not moved on") {
  Shot shot = moving_stage();
  add_swinging_box(shot);
  shot.settings.time = 0.5;
  shot.settings.gbuffer = {GBufferLayer::flow};
  const auto first_view = [](Shot own) {
    std::vector<TourView> views;
    stage({.size = {{16, 16}}, .eye = Double3{0, 0, 6}, .target = Double3{}}, {.turntable = 36}, own.scene,
          own.lighting, own.settings, views);
    return own.image(cpu(), 1);
  };
  const Image posed = first_view(shot);
  CHECK(std::abs(value_at(posed, "GBuffer.flow.X", 8, 1)) > 0.1);
  const Image still = first_view(still_at(shot, 0.5));
  for (const char* channel : {"GBuffer.flow.X", "GBuffer.flow.Y"})
    CHECK(count_unlike(posed, still, channel, 1e-3F) == 0);
}

TEST_CASE("A clip that begins in the dark gets no warning of that, and the exposure of its lit part") {
  Shot shot = moving_stage();
  shot.lighting = {};
  const AnimationTrack switch_on{Property::intensity, AnimationTrack::Interpolation::step, {0, 0.6}, {0, 1000}};
  shot.scene.lights.push_back({.position = {0, 0, 2}, .node = add_node(shot.scene, {.tracks = {switch_on}})});
  CHECK(shot.render(cpu(), {.samples = 1}).warnings.empty());

  Player player{shot, Context(cpu())};
  const float lit = choose_exposure(player.at(1, {.samples = 16}));
  REQUIRE(lit < -3);
  CHECK(std::abs(choose_clip_exposure(player.context, player.scene, shot.settings, 1, {}) - lit) < 0.1F);

  shot.lighting.light_scale = 0;
  CHECK_THAT(shot.render(cpu(), {.samples = 1}).warnings.at(0), ContainsSubstring("nothing lights"));
}

DEVICE_TEST_CASE("Motion blur is the mean of many instants") {
  const int part = GENERATE(0, 1, 2, 3, 4, 5);
  CAPTURE(part);
  Shot shot = moving_stage();
  shot.settings.sampling.sequence = Sequence::white;  // whose variance is estimated well from few samples
  std::array{add_swinging_box,   add_bending_ball,  add_turning_lamp,
             add_unfolding_lamp, add_passing_light, add_panning_camera}
      .at(part)(shot);
  Player player{shot, Context(device)};
  std::vector<Image> instants;
  for (int i = 0; i < 48; ++i) {
    player.shot.settings.seed = i + 1;
    instants.push_back(player.at(0.1 + 0.8 * (i + 0.5) / 48, {.samples = 8}));
  }
  player.shot.settings.seed = 0;
  CHECK(excess_over_noise(player.at(0.1, {.samples = 256}), instants) > 4);
  player.shot.settings.shutter = 0.8;
  CHECK(excess_over_noise(player.at(0.1, {.samples = 256}), instants) < 2);
}

DEVICE_TEST_CASE("A spinning wheel keeps its size, whether a node or a joint turns it") {
  Shot shot{
      .settings = {.width = 16, .height = 16, .camera = {.eye = {0, 0, 5}, .orthographic_height = 4}, .shutter = 1}};
  shot.add(square(), lamp(1));
  if (GENERATE(true, false)) {
    attach_last(shot.scene, {.tracks = {spin_about_z(GENERATE(0.25, 8))}});
  } else {
    shot.scene.meshes[0].joints = {{add_node(shot.scene, {.tracks = {spin_about_z(1)}})}};
    shot.scene.meshes[0].primitives[0].joint_weights.assign(4, {0, 1});
    shot.scene.instances[0].dynamic = true;
  }
  const Image image = shot.image(device, 256);
  CHECK(std::abs(mean_of(image, "R") - 0.25) < 0.002);
  CHECK(std::abs(value_at(image, "R", 12, 8) - value_at(image, "R", 11, 11)) < 0.35);
  CHECK(value_at(image, "R", 12, 8) > 0.2);
}

DEVICE_TEST_CASE("A camera that is given its motion turns along an arc") {
  Shot shot{
      .settings = {.width = 16, .height = 16, .camera = {.eye = {0, 0, 5}, .orthographic_height = 4}, .shutter = 1}};
  shot.add(square(), lamp(1));
  shot.settings.shutter_cameras = {{.eye = {0, 0, 5}, .up = {1, 0, 0}, .orthographic_height = 4}};
  const Image image = shot.image(device, 256);
  CHECK(std::abs(mean_of(image, "R") - 0.25) < 0.002);
  CHECK(value_at(image, "R", 12, 8) > 0.2);
  shot.settings.shutter_cameras[0].up = {0, -1, 0};
  CHECK_THROWS_WITH(shot.image(device, 1), ContainsSubstring("half way round"));
}

TEST_CASE("Framing and normalising hold for the whole clip") {
  Shot shot;
  shot.add(cube({0.5F, 0.5F, 0.5F}), lambert(0.5F));
  attach_last(shot.scene, {.tracks = {linear(Property::translation, {0, 0, 0}, {9, 0, 0})}});
  CHECK(bounding_box(shot.scene).high == Double3{9.5, 0.5, 0.5});
  shot.settings.gbuffer = {GBufferLayer::instance, GBufferLayer::position};
  std::vector<TourView> views;
  stage({.size = {{64, 16}}, .z_up = true, .normalize = true}, {.frames = FrameRange{}}, shot.scene, shot.lighting,
        shot.settings, views);
  REQUIRE(views.size() == 25);
  for (const auto& [frame, x] : {std::pair(0, -0.45), {24, 0.45}}) {
    shot.settings = views[frame].settings;
    const Image image = shot.image(cpu(), 1);
    CHECK(std::abs(mean_of(image, "GBuffer.position.X") / mean_of(image, "GBuffer.instance") - x) < 0.05);
  }
}

TEST_CASE("A faulty animation that was built by hand is refused") {
  const auto refusal = [](const std::function<void(Scene&)>& spoil) {
    Shot shot = moving_stage();
    add_bending_ball(shot);
    spoil(shot.scene);
    try {
      shot.image(cpu(), 1);
    } catch (const Error& error) {
      return std::string(error.what());
    }
    return std::string();
  };
  CHECK_THAT(refusal([](Scene& s) { s.animation->nodes[0].tracks[0].times = {1, 0}; }), ContainsSubstring("order"));
  CHECK_THAT(refusal([](Scene& s) { s.animation->nodes[0].tracks[0].times = {}; }), ContainsSubstring("no keys"));
  CHECK_THAT(refusal([](Scene& s) { s.animation->nodes[0].tracks[0].values[0] = NAN; }), ContainsSubstring("finite"));
  CHECK_THAT(refusal([](Scene& s) { s.animation->nodes[0].parent = 1; }), ContainsSubstring("parent"));
  CHECK_THAT(refusal([](Scene& s) { s.meshes.back().joints.pop_back(); }), ContainsSubstring("joint"));
  CHECK_THAT(refusal([](Scene& s) { s.instances.back().dynamic = false; }), ContainsSubstring("dynamic"));
  CHECK_THAT(refusal([](Scene& s) { s.animation.reset(); }), ContainsSubstring("node"));
  CHECK(refusal([](Scene& s) { s.animation->nodes[0].scale = {1e300, NAN, 0}; }).empty());
}

}  // namespace warpath::test
