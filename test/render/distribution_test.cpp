// Several devices and ranks on one render, with devices that are slow, fail or lack memory, and ranks that are threads.
#include <algorithm>
#include <barrier>
#include <numeric>
#include <thread>

#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <warpath/error.h>

#include "host/render/film_bands.h"
#include "host/render/renderer_state.h"
#include "host/system/concurrently.h"
#include "test/render/mock_device.h"
#include "test/render/studio.h"

namespace warpath::test {
namespace {

using Catch::Matchers::ContainsSubstring;

constexpr std::uint64_t frame_pixels = 33 * 19;

Renderer beside_the_cpu(const Shot& shot, std::unique_ptr<Device> device, std::shared_ptr<Team> team = {}) {
  OpenDevices opened;
  opened.devices.push_back(std::move(device));
  opened.devices.push_back(open_cpu(1));
  std::promise<OpenDevices> promise;
  promise.set_value(std::move(opened));
  const Context context(std::make_shared<Context::State>(DeviceChoice{.team = std::move(team)}, promise.get_future()));
  auto start = std::make_unique<StartingDevices::Start>(context);
  return {Scene(shot.scene), shot.lighting, StartingDevices(std::move(start))};
}

DeviceChoice twice(DeviceChoice device) {
  device.several.assign(2, device.kind == DeviceChoice::Kind::cuda ? 0 : DeviceChoice::the_cpu);
  return device;
}

struct SharedMemory {
  explicit SharedMemory(int ranks) : barrier(ranks), messages(ranks), words(ranks) {}

  std::barrier<> barrier;
  std::vector<std::string> messages;
  std::vector<std::span<std::uint64_t>> words;
};

class ThreadTeam final : public Team {
 public:
  ThreadTeam(SharedMemory& shared, int rank) : shared_(shared), rank_(rank) {}

  int rank() const override { return rank_; }
  int size() const override { return static_cast<int>(shared_.messages.size()); }
  int rank_on_node() const override { return rank_; }

  std::vector<std::string> gather(const std::string& message) override {
    shared_.messages[rank_] = message;
    shared_.barrier.arrive_and_wait();
    std::vector<std::string> messages = shared_.messages;
    shared_.barrier.arrive_and_wait();
    return messages;
  }

  void sum(std::span<std::uint64_t> words) override {
    shared_.words[rank_] = words;
    shared_.barrier.arrive_and_wait();
    for (int other = 1; rank_ == 0 && other < size(); ++other)
      std::ranges::transform(words, shared_.words[other], words.begin(), std::plus());
    shared_.barrier.arrive_and_wait();
  }

 private:
  SharedMemory& shared_;
  int rank_;
};

// Returns what each rank threw, or nothing for one that did not.
std::vector<std::string> on_ranks(int ranks, const std::function<void(const std::shared_ptr<Team>&)>& work) {
  SharedMemory shared(ranks);
  std::vector<std::string> errors(ranks);
  run_concurrently(ranks, [&](std::size_t rank) {
    try {
      work(std::make_shared<ThreadTeam>(shared, static_cast<int>(rank)));
    } catch (const Error& error) {
      errors[rank] = (error.kind() == Error::Kind::system ? "system: " : "input: ") + std::string(error.what());
    }
  });
  return errors;
}

std::uint64_t total(const std::vector<std::uint64_t>& counts) { return std::reduce(counts.begin(), counts.end()); }

}  // namespace

DEVICE_TEST_CASE("Two devices give one device's sums, under every scheduler and in a benchmark") {
  const Shot shot = general_shot();
  const std::uint64_t samples = device.kind == DeviceChoice::Kind::cuda ? 4096 : 24;
  Plan plan{.samples = samples, .keep_sums = true};
  const Rendering alone = shot.render(device, plan);
  Renderer renderer(shot.scene, shot.lighting, twice(device));
  for (const Scheduler scheduler :
       {Scheduler::persistent, Scheduler::grid, Scheduler::wavefront, Scheduler::cooperative}) {
    plan.tuning.scheduler = scheduler;
    plan.benchmark = scheduler == Scheduler::grid;
    const Rendering shared = renderer.render(shot.settings, plan);
    CHECK((shared.image.sums->words == alone.image.sums->words));
    CHECK(shared.rays == alone.rays);
    CHECK(std::ranges::min(shared.samples_by_device) > 0);
    CHECK(total(shared.samples_by_device) == samples * frame_pixels);
    CHECK(shared.warnings.empty());
  }
}

DEVICE_TEST_CASE("Two devices stop at one device's noise, and leave no gap when they stop by the clock") {
  const Shot shot = matte_shot();
  Renderer renderer(shot.scene, shot.lighting, twice(device));
  const Plan quiet{.samples = std::nullopt, .noise_target = 0.04};
  const Rendering alone = shot.render(device, quiet);
  const Rendering shared = renderer.render(shot.settings, quiet);
  CHECK(shared.noise == alone.noise);
  CHECK(pixel_hash(shared.image) == pixel_hash(alone.image));

  const Rendering cut = renderer.render(shot.settings, {.samples = std::nullopt, .time_limit = 0.03});
  CHECK(cut.image.provenance->jobs == std::vector<JobRange>{{0, cut.samples}});
  const std::uint64_t samples = cut.samples / frame_pixels + 1;
  const Rendering rest = renderer.render(shot.settings, {.samples = samples, .resume = &cut.image});
  CHECK(pixel_hash(rest.image) == pixel_hash(shot.image(device, samples)));
}

TEST_CASE("A device that is held up gets only its first jobs, and one of another kind is warned of") {
  const Shot shot = matte_shot();
  const auto delay = [] { std::this_thread::sleep_for(std::chrono::milliseconds(150)); };
  Renderer renderer = beside_the_cpu(shot, std::make_unique<MockDevice>(delay, "sm_90"));
  const Rendering shared = renderer.render(shot.settings, {.samples = 64});
  CHECK(pixel_hash(shared.image) == pixel_hash(shot.image(cpu(), 64)));
  CHECK(shared.samples_by_device[0] < shared.samples_by_device[1]);
  CHECK_THAT(shared.warnings.at(0), ContainsSubstring("`DeviceChoice::exact`"));
  CHECK(shared.image.provenance->arithmetic == "exact + sm_90");
}

TEST_CASE("A kernel that becomes ready is swapped in between launches, and changes no bit") {
  const Shot shot = standard_shot();
  int launches = 0;
  auto device = std::make_unique<MockDevice>([&] { ++launches; });
  device->is_compiled = [&] { return launches >= 2; };
  Plan plan{.samples = 16};
  plan.on_doubling = [](const Image&) {};  // ends a launch at each doubling
  const Rendering swapped = beside_the_cpu(shot, std::move(device)).render(shot.settings, plan);
  CHECK(launches > 2);
  CHECK(std::pair(swapped.launch.scheduler, swapped.launch.specialized) == std::pair(Scheduler::exchange, true));
  CHECK(pixel_hash(swapped.image) == pixel_hash(shot.image(cpu(), 16)));
}

TEST_CASE("A GPU and the CPU share a render to the bit in exact arithmetic, and with a warning without it", "[gpu]") {
  const Shot shot = general_shot();
  DeviceChoice both = gpu_or_skip();
  both.several = {0, DeviceChoice::the_cpu};
  CHECK_THAT(shot.render(both, {.samples = 16}).warnings.at(0), ContainsSubstring("`DeviceChoice::exact`"));
  both.exact = true;
  const Rendering shared = shot.render(both, {.samples = 64});
  CHECK(shared.warnings.empty());
  CHECK(pixel_hash(shared.image) == pixel_hash(shot.image(cpu(), 64)));
}

TEST_CASE("A device's fault on one rank ends every rank with one system error, and the last checkpoint resumes") {
  const Shot shot = matte_shot();
  std::vector<Image> checkpoints;
  const std::vector<std::string> errors = on_ranks(3, [&](const std::shared_ptr<Team>& team) {
    const auto fail_later = [&, launches = 0]() mutable {
      if (team->rank() == 2 && ++launches == 12) throw Error("the GPU failed", Error::Kind::system);
    };
    beside_the_cpu(shot, std::make_unique<MockDevice>(fail_later), team)
        .render(shot.settings, {.samples = std::nullopt,
                                .checkpoint_every = 1e-9,
                                .on_checkpoint = [&](const Image& image) { checkpoints.push_back(image); }});
  });
  CHECK(errors == std::vector<std::string>(3, "system: rank 2: the GPU failed"));
  REQUIRE(!checkpoints.empty());
  const std::uint64_t samples = checkpoints.back().provenance->jobs.back().end / frame_pixels + 1;
  const Rendering rest = shot.render(cpu(), {.samples = samples, .resume = &checkpoints.back()});
  CHECK(pixel_hash(rest.image) == pixel_hash(shot.image(cpu(), samples)));
}

DEVICE_TEST_CASE("Ranks stop at one process's noise, and any of them can cancel") {
  const Shot shot = matte_shot();
  const Plan quiet{.samples = std::nullopt, .noise_target = 0.04};
  std::array<Rendering, 3> shared;
  std::array<Ending, 3> endings{};
  const std::vector<std::string> errors = on_ranks(3, [&](const std::shared_ptr<Team>& team) {
    Renderer renderer(shot.scene, shot.lighting, {.kind = device.kind, .team = team});
    shared[team->rank()] = renderer.render(shot.settings, quiet);
    const Plan endless{.samples = std::nullopt, .cancelled = [&] { return team->rank() == 1; }};
    endings[team->rank()] = renderer.render(shot.settings, endless).ending;
  });
  CHECK(errors == std::vector<std::string>(3));
  CHECK(pixel_hash(shared[0].image) == pixel_hash(shot.render(device, quiet).image));
  CHECK(total(shared[0].samples_by_rank) == shared[2].samples);
  CHECK(shared[1].image.channels.empty());
  CHECK(std::ranges::count(endings, Ending::cancelled) == 3);
}

TEST_CASE("A film that is developed in bands has the whole film's bits, wherever its jobs end") {
  const Image blank{.width = 9001,
                    .height = 42,
                    .provenance = Provenance{.jobs = {{0, 900000}, {1000003, 1100000}, {1500000, 2000001}}}};
  Image whole = blank;
  const std::size_t plane = std::size_t{3} * blank.width * blank.height;
  whole.sums = {{"R", "G", "B"}, std::vector<std::uint64_t>(film_planes * plane)};
  std::ranges::generate(whole.sums->words, [word = std::uint64_t{1}]() mutable { return word = word * 48271 % 65537; });
  develop(whole);
  int bands = 0;
  const Image banded = develop_bands(blank, whole.sums->channels, true, [&](Band& band) {
    const std::size_t count = band.words.size() / film_planes;
    for (std::size_t at = 0; at < film_planes; ++at)
      std::copy_n(&whole.sums->words[at * plane + std::size_t{3} * band.top * blank.width], count,
                  &band.words[at * count]);
    ++bands;
  });
  CHECK(bands > 2);
  CHECK((banded.sums->words == whole.sums->words));
  for (const Channel& channel : whole.channels) CHECK((banded.find(channel.name)->values == channel.values));
}

DEVICE_TEST_CASE("A render fits a cap of its own peak, and is refused under any less, with bytes needed and free") {
  const Shot shot = standard_shot();
  const Plan plan{.samples = 1, .tuning = {.builder = TreeBuilder::sah}};
  DeviceChoice capped = device;
  const std::uint64_t peak = shot.render(device, plan).peak_device_bytes;
  capped.max_memory = peak;
  CHECK(shot.render(capped, plan).peak_device_bytes == peak);
  for (const std::uint64_t cap : {peak - 1, peak / 2, std::uint64_t{1}}) {
    capped.max_memory = cap;
    CHECK_THROWS_WITH(shot.render(capped, plan), ContainsSubstring("bytes are needed") &&
                                                     ContainsSubstring("and " + std::to_string(cap) + " are free"));
  }
}

}  // namespace warpath::test
