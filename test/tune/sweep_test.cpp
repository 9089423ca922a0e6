// The search, its statistics and its reports, on a simulated GPU.
#include <algorithm>
#include <cmath>

#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <nlohmann/json.hpp>

#include <warpath/error.h>

#include "host/tune/nvml.h"
#include "host/tune/search.h"
#include "host/tune/statistics.h"
#include "test/tune/simulated_gpu.h"

namespace warpath::test {
namespace {

using Catch::Approx;
using Catch::Matchers::ContainsSubstring;
using Status = SweepPoint::Status;
using tune::pick;

SweepPlan product(const std::map<Axis, std::string>& axes) {
  SweepPlan plan{.scene = "room.glb", .command = {"warpath", "render", "room.glb"}};
  for (const auto& [axis, text] : axes) plan.axes[axis] = read_values(axis, text);
  return plan;
}

double true_rate(SimulatedGpu& gpu, const SweepPoint* point) {
  REQUIRE(point != nullptr);
  return gpu.true_msamples_per_s(tuning_of(point->choices));
}

std::size_t count_of(const std::string& text, const std::string& part) {
  std::size_t count = 0;
  for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

}  // namespace

TEST_CASE("The guided search finds the optimum within its time, for any random noise") {
  for (unsigned seed = 1; seed <= 4; ++seed) {
    SimulatedGpu gpu(seed);
    gpu.peak_msamples_per_s = seed % 2 == 0 ? 4000 : 500;
    const Sweep sweep = run_sweep(gpu, {});
    CHECK(true_rate(gpu, fastest(sweep)) > 0.99 * gpu.peak_msamples_per_s);
    CHECK(gpu.true_msamples_per_s(SimulatedGpu::optimum()) == Approx(gpu.peak_msamples_per_s));
    CHECK(sweep.ending == Sweep::Ending::complete);
    CHECK(sweep.points[0].last_trial.seconds == Approx(0.025).epsilon(0.25));
    CHECK(sweep.build_seconds == Approx(3 * gpu.tree_seconds).epsilon(0.05));
    CHECK(sweep.seconds - sweep.build_seconds < 35);
  }
}

TEST_CASE("The guided search tunes every design, and its reports show them") {
  SimulatedGpu gpu;
  gpu.wavefront_factor = 1.2;
  const Sweep sweep = run_sweep(gpu, product({}));
  for (const Choices& design :
       std::vector<Choices>{{pick(Axis::scheduler, Scheduler::grid)},
                            {pick(Axis::scheduler, Scheduler::cooperative), {Axis::paths, 1 << 20}},
                            {pick(Axis::loop, Loop::if_if)},
                            {pick(Axis::bvh, TreeLayout::bvh8)},
                            {pick(Axis::stack, StackPlace::shared)},
                            {{Axis::classic, 1}},
                            {{Axis::lanes, 16}},
                            {{Axis::registers, 96}}}) {
    INFO(options_of(design));
    CHECK(fastest(sweep, design) != nullptr);
  }
  CHECK(fastest(sweep, {{Axis::block, 32}, {Axis::blocks_per_sm, 1}})->seconds.size() == 1);
  CHECK(std::ranges::all_of(sweep.points, &SweepPoint::measured));

  const auto json = nlohmann::json::parse(sweep_json(sweep));
  const nlohmann::json& best = json.at("best");
  CHECK((best.at("scheduler") == "wavefront" && best.at("paths") == 1 << 20 && best.at("shade").is_null()));
  CHECK((best.at("shade_block") == 128 && best.at("shade_registers") == 80));
  CHECK(best.at("msamples_per_s") == Approx(true_rate(gpu, fastest(sweep))).epsilon(0.005));
  CHECK(best.at("mrays_per_s") == Approx(6 * best.at("msamples_per_s").get<double>()));
  CHECK((best.at("registers") == 64 && best.at("spill_bytes") == 128 && best.at("limiter") == "registers"));
  CHECK((best.at("lane_utilization").at("traversal") == 0.625 && best.at("idle_tail") == 0.02));
  CHECK(json.at("best_by_scheduler").at("wavefront") == best);
  CHECK(json.at("default").at("command") == "warpath render room.glb --spp 12 --benchmark --profile none");
  CHECK(json.at("default_against_best_persistent_while_while").at("slower_by") ==
        Approx(1 - gpu.true_msamples_per_s({}) / 500).margin(0.01));
  CHECK(json.at("clocks").at("throttling") == R"(["power cap"])"_json);
  CHECK_THAT(findings_of(sweep)[0], ContainsSubstring("driver 580.65, SM clock 1755-1980 MHz of 1980"));
  CHECK_THAT(fastest(sweep, {pick(Axis::bvh, TreeLayout::bvh8)})->reason, ContainsSubstring("no counting build"));

  const std::string page = sweep_html(sweep);
  CHECK_THAT(page, ContainsSubstring("Msamples/s by refill and shade"));
  CHECK(count_of(page, "hsl(") == sweep.heat_map.cells.size());
  CHECK(count_of(page, "<code>") == sweep.points.size());
  CHECK(count_of(sweep_svg(sweep), "<polyline") >= 6);
  CHECK_THAT(sweep_svg(sweep), ContainsSubstring(">wavefront<") && ContainsSubstring("lanes 16<"));
}

TEST_CASE("With no kernel compiled yet, the guided search ends within a minute on any number of cores") {
  for (const int threads : {15, 1}) {
    SimulatedGpu gpu;
    gpu.tree_seconds = 0.5;
    gpu.compile_seconds = 4;
    gpu.compiler_free_at.resize(threads);
    const Sweep sweep = run_sweep(gpu, {});
    CAPTURE(threads);
    CHECK(sweep.seconds < 60);
    CHECK(sweep.compile_seconds >= gpu.compile_seconds);
    if (threads == 1) {
      CHECK(sweep.ending == Sweep::Ending::time_limit);
      continue;
    }
    CHECK(true_rate(gpu, fastest(sweep)) > 0.99 * gpu.peak_msamples_per_s);
    for (const Scheduler scheduler :
         {Scheduler::exchange, Scheduler::wavefront, Scheduler::cooperative, Scheduler::grid}) {
      CHECK(fastest(sweep, {pick(Axis::scheduler, scheduler)}) != nullptr);
    }
  }
}

TEST_CASE("The calculator's choice is called a tie only when it is one") {
  for (const double factor : {1.001, 1.05}) {
    SimulatedGpu gpu;
    gpu.block_128_factor = factor;
    const auto json = nlohmann::json::parse(sweep_json(run_sweep(gpu, product({{Axis::block, "128,256"}}))));
    CHECK(json.at("calculator").at("block") == 896);
    CHECK(json.at("calculator_against_best").at("tie") == (factor < 1.01));
    CHECK(json.at("calculator_against_best").at("slower_by") == Approx(1 - 1 / factor).margin(0.004));
  }
}

TEST_CASE("Repeats are interleaved, stop sooner for points that are beaten, and give correct errors") {
  SimulatedGpu gpu;
  gpu.deviation = 0.01;
  gpu.tamper = [&](Trial& trial) { trial.seconds *= gpu.trials.size() % 97 == 96 ? 1.5 : 1; };
  const Sweep sweep = run_sweep(gpu, product({{Axis::refill, "2:32:2"}, {Axis::shade, "4:24:4"}}));
  REQUIRE(sweep.points.size() == 16 * 6 + 1);
  double squares = 0;
  for (const SweepPoint& point : sweep.points) {
    squares += std::pow((point.msamples_per_s / true_rate(gpu, &point) - 1) / point.noise, 2);
  }
  CHECK(std::sqrt(squares / 97) == Approx(1).margin(0.25));
  CHECK(fastest(sweep, {{Axis::refill, 2}, {Axis::shade, 4}})->seconds.size() == 3);
  CHECK(fastest(sweep)->seconds.size() == 12);

  std::set<Choices> first_round;
  const auto start = std::ranges::find(gpu.trials, 2, [](const Trial& trial) { return trial.launch.refill; });
  for (const Trial& trial : std::span(start, 96)) first_round.insert(choices_of(trial.launch, false));
  CHECK(first_round.size() == 96);
  CHECK(tune::estimate({1, 1.002, 0.998, 3}, 0.002).seconds == Approx(1));
}

TEST_CASE("A point that cannot launch is reported, and one with other pixels fails the sweep") {
  SimulatedGpu gpu;
  gpu.tamper = [&](Trial& trial) {
    if (trial.launch.block == 64) throw Error("refused only when launched");
    if (trial.launch.block != 256) return;
    trial.seconds /= 2;
    const auto earlier = std::ranges::count(gpu.trials, 256, [](const Trial& old) { return old.launch.block; });
    if (earlier == 2) trial.pixel_hash = "other";
  };
  const Sweep sweep = run_sweep(gpu, product({{Axis::block, "1024,48,64,256,128"}}));
  std::vector<Status> statuses(sweep.points.size());
  std::ranges::transform(sweep.points, statuses.begin(), &SweepPoint::status);
  CHECK(statuses == std::vector{Status::measured, Status::cannot_launch, Status::cannot_launch, Status::cannot_launch,
                                Status::other_pixels, Status::measured});
  CHECK(fastest(sweep) == sweep.points.data());
  CHECK_THAT(fault_of(sweep), ContainsSubstring("--block 256 gave other pixels: its pixel hash is other and not hash"));
  CHECK(sweep_table(sweep).at(4) == "--block 1024 cannot launch: --block: too many threads for an SM");
  CHECK_THAT(sweep_html(sweep), ContainsSubstring("refused only when launched"));
  const std::string csv = sweep_csv(sweep);
  CHECK_THAT(csv, ContainsSubstring(",\"'--block: too many threads for an SM\",\"warpath render"));
  CHECK_THAT(csv, ContainsSubstring(",limiter,lane_utilization_traversal,"));
  CHECK(count_of(csv, ",") == 7 * count_of(csv.substr(0, csv.find('\n')), ",") + count_of(sweep.points[2].reason, ","));
}

TEST_CASE("A sweep that is cancelled, runs out of time or loses its device keeps what it has") {
  for (const auto ending : {Sweep::Ending::cancelled, Sweep::Ending::failed, Sweep::Ending::time_limit}) {
    SimulatedGpu gpu;
    SweepPlan plan;
    plan.cancelled = [&] { return ending == Sweep::Ending::cancelled && gpu.trials.size() > 40; };
    gpu.tamper = [&](Trial&) {
      if (ending == Sweep::Ending::failed && gpu.trials.size() > 40) throw Error("it fell", Error::Kind::system);
    };
    if (ending == Sweep::Ending::time_limit) plan.time_limit = 8;
    const Sweep sweep = run_sweep(gpu, plan);
    CHECK(sweep.ending == ending);
    CHECK(fault_of(sweep) == (ending == Sweep::Ending::failed ? "it fell" : ""));
    CHECK(std::ranges::count_if(sweep.points, &SweepPoint::measured) > 10);
    CHECK(nlohmann::json::parse(sweep_json(sweep)).at("best").at("pixel_hash") == "hash");
    CHECK(count_of(sweep_html(sweep), "hsl(") > 10);
    if (ending != Sweep::Ending::time_limit) continue;
    CHECK(sweep.seconds - sweep.build_seconds < 9);
    CHECK(fastest(sweep, {pick(Axis::scheduler, Scheduler::grid)}) != nullptr);
  }
}

TEST_CASE("NVML is asked by bus id, and may be missing") {
  const tune::Nvml nvml("0000:3B:00.0", WARPATH_FAKE_NVML);
  const Clocks clocks = nvml.read_clocks().value();
  CHECK((nvml.driver() == "580.65" && nvml.max_sm_megahertz() == 1980));
  CHECK((clocks.sm_megahertz == 1755 && clocks.memory_megahertz == 2619));
  CHECK(clocks.throttling == std::set<std::string>{"power cap", "temperature"});
  CHECK(tune::Nvml("0000:3B:00.0", WARPATH_FAKE_OLD_NVML).read_clocks().value().throttling == clocks.throttling);
  CHECK(!tune::Nvml("0000:01:00.0", WARPATH_FAKE_NVML).read_clocks());
  const tune::Nvml missing("0000:3B:00.0", WARPATH_FAKE_NVML ".missing");
  CHECK((missing.driver().empty() && !missing.read_clocks()));
}

}  // namespace warpath::test
