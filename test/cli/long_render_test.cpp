// Checkpoints, signals, shards and convergence, through the program.
#include <csignal>
#include <random>
#include <thread>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <nlohmann/json.hpp>

#include <warpath/convergence.h>

#include "host/image/job_ranges.h"
#include "host/system/files.h"
#include "test/cli/program.h"

namespace warpath::test {
namespace {

using Catch::Matchers::ContainsSubstring;

constexpr std::uint64_t pixels = 24 * 20;

std::uint64_t jobs_in(const std::filesystem::path& file) { return count_jobs(read_image(file).provenance->jobs); }

// Resumes a.exr to a few more samples than it has, and compares with an unbroken render of as many.
void check_resumes(const ScratchFolder& folder) {
  const std::uint64_t done = jobs_in(folder / "a.exr");
  const std::uint64_t samples = done / pixels + 5;
  const Words render = render_box() + Words{"--spp", std::to_string(samples), "--json"};
  const nlohmann::json resumed = run(folder, render + Words{"-o", "a.exr", "--resume"}).json();
  CHECK(resumed["samples"] == samples * pixels - done);
  CHECK(resumed["pixel_hash"] == run(folder, render + Words{"-o", "unbroken.exr"}).json()["pixel_hash"]);
}

Words endless_render() { return render_box() + Words{"--spp", "100000000", "-o", "a.exr", "--resume"}; }

}  // namespace

TEST_CASE("After SIGKILL at random moments the checkpoint is whole, and resuming traces only what is missing") {
  const ScratchFolder folder;
  std::mt19937 random(1);
  std::uint64_t done = 0;
  for (int round = 0; round < 12; ++round) {
    std::filesystem::remove(folder / "a.png");
    Program program(folder, endless_render() + Words{"--checkpoint-every", "0.002", "-o", "a.png"});
    program.wait_for(folder / "a.png");
    std::this_thread::sleep_for(std::chrono::microseconds(random() % 30000));
    program.signal(SIGKILL);
    REQUIRE(program.wait().status == -SIGKILL);
    const std::uint64_t before = std::exchange(done, jobs_in(folder / "a.exr"));
    REQUIRE(done > before);
  }
  check_resumes(folder);
}

TEST_CASE("Ctrl-C and SIGTERM write what there is, and exit with 128 plus the signal") {
  const ScratchFolder folder;
  const int signal = GENERATE(SIGINT, SIGTERM, SIGXCPU);
  // The convergence log shows that rendering has begun, without the render being asked for checkpoints.
  REQUIRE(run(folder, render_box() + Words{"--spp", "1", "--seed", "1", "-o", "ref.exr"}).status == 0);
  Program program(folder,
                  render_box() + Words{"--spp", "100000000", "-o", "a.exr", "--reference", "ref.exr", "--json"});
  program.wait_for(folder / "a.convergence.csv");
  program.signal(SIGPIPE);
  program.signal(signal);
  const Outcome outcome = program.wait();
  CHECK(outcome.status == 128 + signal);
  CHECK(nlohmann::json::parse(outcome.out)["samples"] == jobs_in(folder / "a.exr"));
  check_resumes(folder);
}

TEST_CASE("A full disk gives status 3, and leaves the last checkpoint whole and no draft") {
  const ScratchFolder folder;
  REQUIRE(run(folder, render_box() + Words{"--spp", "4", "-o", "a.exr", "--resume"}).status == 0);
  const std::string before = read_file(folder / "a.exr");
  const Outcome outcome =
      Program(folder, endless_render() + Words{"--checkpoint-every", "0.001"}, before.size() / 2).wait();
  CHECK(outcome.status == 3);
  CHECK_THAT(outcome.err, ContainsSubstring("a.exr: writing failed"));
  CHECK((read_file(folder / "a.exr") == before));
  CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 1);
  check_resumes(folder);
}

TEST_CASE("A time limit leaves a file that resumes, and other files say why they do not") {
  const ScratchFolder folder;
  CHECK(run(folder, render_box() + Words{"--time-limit", "0.05", "-o", "a.exr", "--json"}).json()["ending"] ==
        "time-limit");
  CHECK(run(folder, endless_render() + Words{"--filter", "gaussian"}).refused_for("filter"));
  check_resumes(folder);
  CHECK(run(folder, render_box() + Words{"-o", "unbroken.exr", "--resume"}).refused_for("--checkpoint-every"));
  REQUIRE(run(folder, render_box() + Words{"--spp", "1", "-o", "plain.exr"}).status == 0);
  CHECK(run(folder, render_box() + Words{"--spp", "1", "-o", "plain.exr", "--resume"}).refused_for("no exact sums"));
  CHECK(run(folder, render_box() + Words{"-o", "a.png", "--resume"}).refused_for("EXR"));
}

TEST_CASE("Shards merge in any order to the unbroken bits; a gap is reported and an overlap refused") {
  const ScratchFolder folder;
  const Words render = render_box() + Words{"--spp", "20", "--json"};
  for (const std::string shard : {"0", "1", "2"}) {
    REQUIRE(run(folder, render + Words{"--shard", "0" + shard + "/3", "-o", shard + ".exr"}).status == 0);
  }
  const nlohmann::json whole = run(folder, render + Words{"-o", "whole.exr"}).json();
  CHECK(run(folder, {"merge", "2.exr", "0.exr", "1.exr", "-o", "all.exr", "--json"}).json()["pixel_hash"] ==
        whole["pixel_hash"]);
  CHECK(run(folder, {"compare", "all.exr", "whole.exr", "--json"}).json()["verdict"] == "identical");
  CHECK_THAT(run(folder, {"merge", "2.exr", "0.exr", "-o", "gap.exr"}).err, ContainsSubstring("6-12"));
  CHECK(run(folder, {"merge", "1.exr", "all.exr", "-o", "twice.exr"}).refused_for("6-12"));
  CHECK(run(folder, {"merge", "1.exr", "whole.exr", "-o", "twice.exr"}).refused_for("whole.exr"));
}

TEST_CASE("A resumed render keeps its record of errors, and a reference of the same seed is warned of") {
  const ScratchFolder folder;
  REQUIRE(run(folder, render_box() + Words{"--spp", "4", "-o", "ref.exr"}).status == 0);
  const Words render = render_box() + Words{"--crop", "2,3,8,8", "--resume", "--reference", "ref.exr", "-o", "a.exr"};
  CHECK_THAT(run(folder, render + Words{"--spp", "4"}).err, ContainsSubstring("another --seed"));
  for (int again = 0; again < 2; ++again) REQUIRE(run(folder, render + Words{"--spp", "12"}).status == 0);
  const std::vector<ConvergencePoint> points = read_convergence_csv(folder / "a.convergence.csv");
  REQUIRE(points.size() == 5);
  CHECK(std::tuple(points[2].samples_per_pixel, points[2].rmse, points[4].samples_per_pixel) ==
        std::tuple(4.0, 0.0, 12.0));
}

TEST_CASE("The pilot's time is in the record of errors, and a guide that no sample reached is not reported") {
  const ScratchFolder folder;
  REQUIRE(run(folder, render_box() + Words{"--spp", "1", "--seed", "1", "-o", "ref.exr"}).status == 0);
  const Words render = render_box() + Words{"--guiding", "on", "--max-bounces", "1", "--noise-target", "100"};
  const nlohmann::json report = run(folder, render + Words{"--reference", "ref.exr", "-o", "a.exr", "--json"}).json();
  REQUIRE(report["spp"] == 16);
  CHECK(report["guided_from"].is_null());
  CHECK(read_convergence_csv(folder / "a.convergence.csv").at(0).seconds > report["seconds"]["pilot"].get<double>());
}

TEST_CASE("A reference gives a falling error as CSV and a plot, and a noise target ends the render") {
  const ScratchFolder folder;
  REQUIRE(run(folder, render_box() + Words{"--spp", "512", "--seed", "1", "-o", "ref.exr"}).status == 0);
  const nlohmann::json report =
      run(folder, render_box() + Words{"--noise-target", "0.06", "--reference", "ref.exr", "-o", "a.exr", "--json"})
          .json();
  CHECK(report["ending"] == "noise-target");
  CHECK(report["noise"] <= 0.06);
  std::istringstream lines(read_file(folder / "a.convergence.csv"));
  const Words rows(std::istream_iterator<std::string>(lines), {});
  REQUIRE(rows.size() >= 6);
  CHECK(rows[0] == "seconds,samples_per_pixel,rmse,relmse");
  const auto relmse = [](const std::string& row) { return std::stod(row.substr(row.rfind(',') + 1)); };
  CHECK(relmse(rows.back()) < relmse(rows[1]) / 8);
  CHECK_THAT(read_file(folder / "a.convergence.svg"), ContainsSubstring("<svg"));
  CHECK(run(folder, render_box() + Words{"--size", "8x8", "--reference", "ref.exr", "-o", "b.exr"})
            .refused_for("--reference"));
}

}  // namespace warpath::test
