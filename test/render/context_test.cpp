// One Context for many scenes, many views on one Film, and developing on the device.
#include <thread>

#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cuda_runtime_api.h>
#include <malloc.h>

#include <warpath/context.h>
#include <warpath/error.h>

#include "host/image/display/tone_map.h"
#include "host/image/srgb.h"
#include "test/render/studio.h"

namespace warpath::test {
namespace {

using Catch::Matchers::ContainsSubstring;

std::vector<Settings> three_views(const Settings& first) {
  std::vector<Settings> views(3, first);
  views[1].camera.eye[0] += 0.5;
  views[1].seed = 7;
  views[2].aperture = 0.1;
  views[2].focus_distance = 4;
  return views;
}

void render_once(Context& context, const Shot& shot) {
  DeviceScene scene(context, shot.scene, shot.lighting);
  Film film(context, {shot.settings});
  // A specialised kernel would arrive at some moment, and is rightly kept.
  context.render(scene, film, {.samples = 1, .tuning = {.specialize = Specialize::off}});
  film.picture();
}

std::size_t heap_bytes() {
  const struct mallinfo info = mallinfo();
  return static_cast<std::size_t>(info.uordblks) + static_cast<std::size_t>(info.hblkhd);
}

}  // namespace

DEVICE_TEST_CASE("Each view of a film has the sums and the provenance that it has alone, under every scheduler") {
  Shot shot = general_shot();
  shot.settings.crop = {1, 2, 30, 15};
  shot.settings.filter = PixelFilter::gaussian;
  const std::vector<Settings> views = three_views(shot.settings);
  Context context(device);
  DeviceScene scene(context, shot.scene, shot.lighting);
  Film film(context, views);
  const Scheduler scheduler =
      GENERATE(Scheduler::persistent, Scheduler::grid, Scheduler::wavefront, Scheduler::exchange);
  const Rendering batch = context.render(scene, film, {.samples = 11, .tuning = {.scheduler = scheduler}});

  std::uint64_t rays = 0;
  for (std::size_t view = 0; view < views.size(); ++view) {
    shot.settings = views[view];
    const Rendering alone = shot.render(device, {.samples = 11, .keep_sums = true});
    const Image image = film.image(view, true);
    CHECK((image.sums->words == alone.image.sums->words));
    CHECK(pixel_hash(image) == pixel_hash(alone.image));
    CHECK(image.provenance->jobs == alone.image.provenance->jobs);
    CHECK(image.provenance->settings == alone.image.provenance->settings);
    CHECK(image.provenance->seed == views[view].seed);
    rays += alone.rays;
  }
  CHECK(batch.rays == rays);
}

DEVICE_TEST_CASE("Two devices share a film of several views") {
  const Shot shot = matte_shot();
  DeviceChoice both = device;
  both.several.assign(2, device.kind == DeviceChoice::Kind::cuda ? 0 : DeviceChoice::the_cpu);
  std::vector<Picture> pictures;
  for (const DeviceChoice& choice : {device, both}) {
    Context context(choice);
    DeviceScene scene(context, shot.scene, shot.lighting);
    Film film(context, three_views(shot.settings));
    context.render(scene, film, {.samples = 16});
    pictures.push_back(film.picture(1));
  }
  CHECK((pictures[0].texels == pictures[1].texels));
}

DEVICE_TEST_CASE("The device develops, tone-maps and quantises to the host's bits") {
  Shot shot = standard_shot();
  shot.settings.transparent = GENERATE(false, true);
  shot.settings.layers = {Layer::normal};
  Context context(device);
  DeviceScene scene(context, shot.scene, shot.lighting);
  Film film(context, three_views(shot.settings));
  context.render(scene, film, {.samples = 5});

  const Image image = film.image(2, true);
  Image on_host = image;
  develop(on_host);
  for (const Channel& channel : on_host.channels) CHECK((image.find(channel.name)->values == channel.values));
  for (const ToneMap tone_map : {ToneMap::neutral, ToneMap::aces, ToneMap::reinhard, ToneMap::linear}) {
    for (const Display& display : {Display{{}, tone_map}, Display{1.5F, tone_map}}) {
      const Picture picture = film.picture(2, display);
      CHECK(picture.has_alpha == shot.settings.transparent);
      CHECK(picture.exposure == picture_of(on_host, display).exposure);
      CHECK((picture.texels == picture_of(on_host, display).texels));
    }
  }
}

DEVICE_TEST_CASE("A film larger than the staging buffer is developed in parts, to the host's bits") {
  Shot shot = furnace();
  shot.add(square(0.1F), lambert(0.5F));
  shot.settings.width = 60001;
  shot.settings.height = 19;
  Context context(device);
  DeviceScene scene(context, shot.scene, shot.lighting);
  Film film(context, {shot.settings});
  context.render(scene, film, {.samples = 1});
  Image on_host = film.image(0, true);
  const std::string on_device = pixel_hash(on_host);
  develop(on_host);
  CHECK(on_device == pixel_hash(on_host));
  CHECK((film.picture(0, {0.0F}).texels == picture_of(on_host, {0.0F}).texels));
}

TEST_CASE("The table of the sRGB curve gives the formula's codes") {
  for (std::uint32_t bits = 0; bits <= std::bit_cast<std::uint32_t>(1.0F); bits += 4099) {
    const auto value = std::bit_cast<float>(bits);
    if (encode_srgb(value) != std::lrint(255 * srgb_of_linear(value))) FAIL(value);
  }
  CHECK(encode_srgb(1) == 255);
}

TEST_CASE("A film refuses views that cannot share it, and plans that need one view") {
  const Shot shot = matte_shot();
  Context context(cpu());
  DeviceScene scene(context, shot.scene, shot.lighting);
  std::vector<Settings> views = three_views(shot.settings);
  Film film(context, views);
  CHECK_THROWS_WITH(film.image(), ContainsSubstring("holds no render"));
  CHECK_THROWS_WITH(context.render(scene, film, {.noise_target = 1}), ContainsSubstring("a film of one view"));
  CHECK_THROWS_WITH(Context(cpu()).render(scene, film), ContainsSubstring("another Context"));
  context.render(scene, film, {.samples = 1});
  CHECK_THROWS_WITH(film.picture(3), ContainsSubstring("no view 3"));

  CHECK_THROWS_WITH(Film(context, {}), ContainsSubstring("at least one view"));
  CHECK_THROWS_WITH(Film(context, std::vector(2, Settings{.width = 16384, .height = 16384})),
                    ContainsSubstring("render fewer"));
  views[2].max_bounces = 1;
  CHECK_THROWS_WITH(Film(context, views), ContainsSubstring("views 0 and 2 differ"));
}

TEST_CASE("Scenes and films outlive the Context that made them") {
  const Shot shot = matte_shot();
  std::optional<Context> context(cpu());
  DeviceScene scene(*context, shot.scene, shot.lighting);
  Film film(*context, {shot.settings});
  context->render(scene, film, {.samples = 2});
  context.reset();
  CHECK(pixel_hash(film.image()) == pixel_hash(shot.image(cpu(), 2)));
}

DEVICE_TEST_CASE("A thousand scenes through one Context leave no memory behind") {
  std::array shots{matte_shot(), opaque_shot()};
  for (Shot& shot : shots) shot.settings.width = shot.settings.height = 4;
  const auto driver_free_bytes = [&] {
    std::size_t free = 0;
    std::size_t total = 0;
    if (device.kind == DeviceChoice::Kind::cuda) REQUIRE(cudaMemGetInfo(&free, &total) == cudaSuccess);
    return free;
  };
  Context context(device);
  for (std::size_t warming = 0; warming < 50; ++warming) render_once(context, shots.at(warming % 2));
  const MemoryUse before = context.memory();
  const std::size_t heap_before = heap_bytes();
  const std::size_t free_before = driver_free_bytes();
  for (std::size_t count = 0; count < 1000; ++count) render_once(context, shots.at(count % 2));
  CHECK(context.memory().used == 0);
  CHECK(context.memory().peak == before.peak);
  CHECK(heap_bytes() <= heap_before + 100000);  // the allocator's caches vary by less
  CHECK(driver_free_bytes() >= free_before);
}

TEST_CASE("Rendering leaves the calling thread's CUDA context as it was", "[gpu]") {
  Context context(gpu_or_skip());
  int (*current_context)(void**) = nullptr;
  REQUIRE(cudaGetDriverEntryPointByVersion("cuCtxGetCurrent", reinterpret_cast<void**>(&current_context), 12000,
                                           cudaEnableDefault) == cudaSuccess);
  std::array<void*, 2> found{};
  // A new thread has no context, so this shows a change on a machine with one GPU too.
  std::jthread([&] {
    current_context(found.data());
    render_once(context, general_shot());
    list_gpus();
    current_context(&found[1]);
  }).join();
  CHECK(found[0] == nullptr);
  CHECK(found[1] == nullptr);
}

}  // namespace warpath::test
