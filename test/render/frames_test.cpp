// A film's views as arrays on the device.
#include <atomic>
#include <thread>

#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cuda_runtime_api.h>

#include <warpath/context.h>

#include "test/render/studio.h"

namespace warpath::test {
namespace {

using Catch::Matchers::ContainsSubstring;

template <typename Value>
std::vector<Value> values_of(const DeviceArray& array) {
  std::vector<Value> values(array.bytes() / sizeof(Value));
  array.copy_to_host(values.data());
  return values;
}

// Three views of one scene.
struct Batch {
  explicit Batch(const DeviceChoice& device, bool transparent = true)
      : context(device), scene(context, shot.scene, shot.lighting), film(context, views(transparent)) {}

  std::vector<Settings> views(bool transparent) const {
    std::vector<Settings> all(3, shot.settings);
    for (std::size_t view = 0; view < all.size(); ++view) {
      all[view].camera.eye[0] += static_cast<double>(view);
      all[view].transparent = transparent;
      all[view].gbuffer = {GBufferLayer::depth, GBufferLayer::normal, GBufferLayer::triangle};
    }
    return all;
  }

  Frames render(std::uint64_t samples, const FrameRequest& request = {}) {
    context.render(scene, film, {.samples = samples});
    return film.frames(request);
  }

  Shot shot = opaque_shot();
  Context context;
  DeviceScene scene;
  Film film;
};

void check_against_images(const Film& film, const Display& display) {
  std::vector<float> radiance;
  std::vector<float> normals;
  std::vector<std::uint8_t> rgba;
  std::vector<std::uint32_t> triangles;
  for (std::size_t view = 0; view < film.views(); ++view) {
    const Image image = film.image(view);
    const Picture picture = film.picture(view, display);
    for (std::size_t pixel = 0; pixel < std::size_t{image.width} * image.height; ++pixel) {
      for (const char* name : {"R", "G", "B", "A"})
        radiance.push_back(image.find(name) ? image.find(name)->values[pixel] : 1);
      for (const char* axis : {"X", "Y", "Z"})
        normals.push_back(image.find(std::string("GBuffer.normal.") + axis)->values[pixel]);
      const std::size_t stride = picture.has_alpha ? 4 : 3;
      for (std::size_t at = 0; at < 4; ++at) rgba.push_back(at < stride ? picture.texels[stride * pixel + at] : 255);
      triangles.push_back(image.find("GBuffer.triangle")->ids[pixel]);
    }
  }
  const Frames frames = film.frames({.display = display});
  CHECK((values_of<float>(frames.at("radiance")) == radiance));
  CHECK((values_of<std::uint8_t>(frames.at("rgba")) == rgba));
  CHECK((values_of<float>(frames.at("normal")) == normals));
  CHECK((values_of<std::uint32_t>(frames.at("triangle")) == triangles));
}

// A caller's stream, whose work waits until open(), or for at most ten seconds.
class GatedStream {
 public:
  GatedStream() {
    REQUIRE(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking) == cudaSuccess);
    const auto wait = [](void* is_open) {
      for (int count = 0; count < 10000 && !*static_cast<std::atomic<bool>*>(is_open); ++count)
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    };
    REQUIRE(cudaLaunchHostFunc(stream_, wait, &is_open_) == cudaSuccess);
  }
  GatedStream(const GatedStream&) = delete;
  GatedStream& operator=(const GatedStream&) = delete;
  ~GatedStream() {
    open();
    cudaStreamSynchronize(stream_);
    cudaStreamDestroy(stream_);
  }

  void open() { is_open_ = true; }
  cudaStream_t get() const { return stream_; }

 private:
  cudaStream_t stream_ = nullptr;
  std::atomic<bool> is_open_ = false;
};

}  // namespace

DEVICE_TEST_CASE("Frames have the bits of each view's image and picture") {
  Batch batch(device, GENERATE(false, true));
  const Frames frames = batch.render(5);
  CHECK(frames.size() == 5);
  CHECK(frames.at("radiance").shape == std::vector<std::int64_t>{3, 19, 33, 4});
  CHECK(frames.at("depth").shape == std::vector<std::int64_t>{3, 19, 33});
  CHECK(frames.at("triangle").type == ElementType::int32);
  for (const auto& [name, array] : frames) {
    CHECK(array.gpu.has_value() == (device.kind == DeviceChoice::Kind::cuda));
    CHECK(reinterpret_cast<std::uintptr_t>(array.data.get()) % 256 == 0);
  }
  CHECK(batch.film.frames({.radiance = false, .gbuffer = false}).size() == 1);
  check_against_images(batch.film, FrameRequest{}.display);
  check_against_images(batch.film, {});
}

DEVICE_TEST_CASE("Frames are right after a stopped render, and when devices share one") {
  Batch stopped(device);
  int launches = 0;
  const Plan plan{
      .samples = 1 << 16, .cancelled = [&] { return ++launches > 1; }, .checkpoint_every = 1e-5, .progressive = false};
  CHECK(stopped.context.render(stopped.scene, stopped.film, plan).ending == Ending::cancelled);
  check_against_images(stopped.film, {.exposure = 1});

  DeviceChoice twice = device;
  twice.several.assign(2, device.kind == DeviceChoice::Kind::cuda ? 0 : DeviceChoice::the_cpu);
  Batch shared(twice);
  CHECK((values_of<float>(shared.render(4).at("radiance")) == values_of<float>(stopped.render(4).at("radiance"))));
  check_against_images(shared.film, {});
}

DEVICE_TEST_CASE("A render that is not progressive has the same bits in fewer launches") {
  const Shot shot = matte_shot();
  const Rendering progressive = shot.render(device, {.samples = 16});
  const Rendering direct = shot.render(device, {.samples = 16, .progressive = false});
  CHECK(pixel_hash(direct.image) == pixel_hash(progressive.image));
  CHECK(direct.launches < progressive.launches);
}

DEVICE_TEST_CASE("Frames outlive later renders and their Context, and their memory returns") {
  Frames frames;
  std::map<std::string, std::vector<std::uint8_t>> expected;
  {
    Batch batch(device);
    frames = batch.render(1);
    for (const auto& [name, array] : frames) expected[name] = values_of<std::uint8_t>(array);
    batch.film = Film(batch.context, std::vector(3, batch.views(true)[1]));
    batch.render(2);
    const std::uint64_t used = batch.context.memory().used;
    for (int count = 0; count < 5; ++count) batch.render(2);
    CHECK(batch.context.memory().used == used);
  }
  for (const auto& [name, array] : frames) CHECK((values_of<std::uint8_t>(array) == expected[name]));
  std::jthread([&] { frames.clear(); }).join();
}

DEVICE_TEST_CASE("Frames go into the caller's arrays, which must fit") {
  Batch batch(device);
  CHECK_THROWS_WITH(batch.film.frames(), ContainsSubstring("holds no render"));
  const Frames own = batch.render(1);
  batch.film = Film(batch.context, std::vector(3, batch.views(true)[1]));
  const Frames expected = batch.render(2);
  for (const auto& [name, array] : batch.film.frames({.into = own})) {
    CHECK(array.data == own.at(name).data);
    CHECK((values_of<std::uint8_t>(array) == values_of<std::uint8_t>(expected.at(name))));
  }
  CHECK_THROWS_WITH(batch.film.frames({.into = {{"rgba", own.at("radiance")}}}),
                    ContainsSubstring("[3,19,33,4] uint8"));
  CHECK_THROWS_WITH(batch.film.frames({.into = {{"uv", own.at("depth")}}}), ContainsSubstring("not asked for"));
  DeviceArray empty = own.at("depth");
  empty.data.reset();
  CHECK_THROWS_WITH(batch.film.frames({.into = {{"depth", empty}}}), ContainsSubstring("null"));
}

TEST_CASE("The caller's array is written after the work on the caller's stream", "[gpu]") {
  Batch batch(gpu_or_skip());
  const DeviceArray own = batch.render(1).at("radiance");
  const std::vector<float> expected = values_of<float>(own);
  GatedStream stream;
  REQUIRE(cudaMemsetAsync(own.data.get(), 0, own.bytes(), stream.get()) == cudaSuccess);
  const std::jthread opener([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    stream.open();
  });
  batch.film.frames({.into = {{"radiance", own}}, .stream = stream.get()});
  REQUIRE(cudaStreamSynchronize(stream.get()) == cudaSuccess);
  CHECK((values_of<float>(own) == expected));
}

TEST_CASE("An array that is dropped is not reused while the caller's stream has yet to read it", "[gpu]") {
  Batch batch(gpu_or_skip());
  const DeviceArray copy = batch.render(3).at("radiance");
  DeviceArray dropped = batch.render(1).at("radiance");
  const std::vector<float> expected = values_of<float>(dropped);
  GatedStream stream;
  REQUIRE(cudaMemcpyAsync(copy.data.get(), dropped.data.get(), copy.bytes(), cudaMemcpyDefault, stream.get()) ==
          cudaSuccess);
  dropped = {};
  for (int count = 0; count < 3; ++count) batch.render(2);
  stream.open();
  REQUIRE(cudaStreamSynchronize(stream.get()) == cudaSuccess);
  CHECK((values_of<float>(copy) == expected));
}

}  // namespace warpath::test
