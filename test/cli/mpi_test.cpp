// Ranks of the real program, started by the environment's mpirun on this machine alone.
#include <csignal>
#include <numeric>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <nlohmann/json.hpp>

#include <warpath/image.h>

#include "host/image/job_ranges.h"
#include "host/system/files.h"
#include "test/cli/program.h"

namespace warpath::test {
namespace {

namespace fs = std::filesystem;
using Catch::Matchers::ContainsSubstring;

constexpr std::uint64_t frame_pixels = 24 * 20;

// Open MPI's memory hooks overwrite a sanitizer's own, which ends the rank with an illegal instruction.
Words sanitizer_variables() {
#ifdef __SANITIZE_ADDRESS__
  return {"OMPI_MCA_memory=^patcher", "LSAN_OPTIONS=print_suppressions=0:suppressions='" WARPATH_MPI_LEAKS "'"};
#elif defined(__SANITIZE_THREAD__)
  return {"OMPI_MCA_memory=^patcher",
          "PMIX_MCA_gds=hash"};  // its shared memory needs addresses that the sanitizer has taken
#else
  return {};
#endif
}

// Each rank leaves its process id in pid.RANK. The last runs `last_rank`, a shell command, before the program.
Starter ranks(int count, const std::string& last_rank = ":") {
  const fs::path mpirun = fs::path(WARPATH_PROGRAM).replace_filename("mpirun");
  if (!exists(mpirun)) SKIP("this build found no MPI");
  const std::string script =
      "echo $$ >pid.$OMPI_COMM_WORLD_RANK; if [ $OMPI_COMM_WORLD_RANK = " + std::to_string(count - 1) + " ]; then " +
      last_rank + R"(; fi; exec "$0" "$@")";
  return {{mpirun, "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "--timeout", "120", "-n",
           std::to_string(count), "/bin/sh", "-c", script, WARPATH_PROGRAM},
          Words{"PATH=/usr/bin:/bin", "HOME=/nonexistent", "OMPI_MCA_pml=ob1", "OMPI_MCA_btl=self,sm"} +
              sanitizer_variables()};
}

Words shared_render() { return render_box() + Words{"--mpi", "--threads", "1", "-o", "a.exr", "--json"}; }

std::string unbroken_hash(const ScratchFolder& folder, const Words& options) {
  return run(folder, render_box() + options + Words{"-o", "unbroken.exr", "--json"}).json().at("pixel_hash");
}

void check_resumes(const ScratchFolder& folder, int count) {
  const std::vector<JobRange> done = read_image(folder / "a.exr").provenance->jobs;
  const std::uint64_t samples = done.back().end / frame_pixels + 9;
  const Words spp{"--spp", std::to_string(samples)};
  const nlohmann::json resumed = run(folder, shared_render() + spp + Words{"--resume"}, ranks(count)).json();
  CHECK(resumed["samples"] == samples * frame_pixels - count_jobs(done));
  CHECK(resumed["pixel_hash"] == unbroken_hash(folder, spp));
}

void signal_rank(const ScratchFolder& folder, int rank, int signal) {
  REQUIRE(kill(std::stoi(read_file(folder / ("pid." + std::to_string(rank)))), signal) == 0);
}

}  // namespace

TEST_CASE("One, two and three ranks give the single process's bits, and only rank 0 speaks") {
  const ScratchFolder folder;
  const int count = GENERATE(1, 2, 3);
  const Words options{"--spp", "37", "--aov", "normal"};
  const Outcome outcome = run(folder, shared_render() + options, ranks(count));
  const nlohmann::json report = outcome.json();
  CHECK(report["pixel_hash"] == unbroken_hash(folder, options));
  CHECK(read_image(folder / "a.exr").find("N.X")->values == read_image(folder / "unbroken.exr").find("N.X")->values);
  const std::vector<std::uint64_t> samples = report["samples_by_rank"];
  REQUIRE(std::ssize(samples) == count);
  CHECK(std::ranges::min(samples) > 0);
  CHECK(std::accumulate(samples.begin(), samples.end(), std::uint64_t{0}) == 37 * frame_pixels);
  CHECK(outcome.err.find("no sky was added") == outcome.err.rfind("no sky was added"));
}

TEST_CASE("Ranks share each view of a turntable, and pass over a finished one together") {
  const ScratchFolder folder;
  const Words options{"--spp", "9", "--turntable", "2"};
  const nlohmann::json alone = run(folder, render_box() + options + Words{"-o", "a.exr", "--json"}).json()["views"];
  fs::remove(folder / "a.0001.exr");
  const nlohmann::json shared = run(folder, shared_render() + options + Words{"--resume"}, ranks(2)).json()["views"];
  CHECK(shared[0]["samples_by_rank"] == std::vector{0, 0});
  CHECK(shared[1]["samples"] == 9 * frame_pixels);
  for (const int view : {0, 1}) CHECK(shared[view]["pixel_hash"] == alone[view]["pixel_hash"]);
}

TEST_CASE("When a rank is killed the job ends, and another number of ranks resumes it") {
  const ScratchFolder folder;
  Program job(folder, shared_render() + Words{"--spp", "100000000", "--checkpoint-every", "0.02"}, ranks(3));
  job.wait_for(folder / "a.exr");
  signal_rank(folder, 1, SIGKILL);
  CHECK(job.wait().status != 0);
  check_resumes(folder, 2);
}

TEST_CASE("A signal to one rank, or through mpirun to all, saves the render") {
  const ScratchFolder folder;
  const bool through_mpirun = GENERATE(false, true);
  REQUIRE(run(folder, render_box() + Words{"--spp", "1", "--seed", "1", "-o", "ref.exr"}).status == 0);
  Program job(folder, shared_render() + Words{"--spp", "100000000", "--reference", "ref.exr"}, ranks(2));
  job.wait_for(folder / "a.convergence.csv");
  through_mpirun ? job.signal(SIGUSR1) : signal_rank(folder, 1, SIGTERM);
  CHECK(job.wait().status == 128 + (through_mpirun ? SIGUSR1 : SIGTERM));
  check_resumes(folder, 1);
}

TEST_CASE("What one rank cannot do, or does differently, ends the job with one message") {
  const ScratchFolder folder;
  folder.write("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
  folder.write("other/a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0.5\nf 1 2 3\n");
  folder.write("empty/b.obj", "");
  const auto [last_rank, status, cause] = GENERATE(table<std::string, int, std::string>({
      {"cd other", 2, "ranks 0 and 1 differ in"},
      {"cd empty", 2, "rank 1: a.obj"},
      {R"(set -- "$@" --spp 3)", 2, "spp (2 against 3)"},
      {R"(set -- "$@" --sampler white)", 2, "differ in sampler (unset against white);"},
      {R"(set -- "$@" --turntable 2)", 2, "number of views"},
      {R"(set -- "$@" --max-memory 100)", 3, "rank 1: at least"},
  }));
  const Outcome outcome =
      run(folder, {"render", "a.obj", "--size", "8x8", "--spp", "2", "--mpi", "-o", "a.exr"}, ranks(2, last_rank));
  CHECK(outcome.status == status);
  CHECK_THAT(outcome.err, ContainsSubstring(cause));
  CHECK(outcome.err.find("error: ") == outcome.err.rfind("error: "));
  CHECK(!exists(folder / "a.exr"));
}

TEST_CASE("Without MPI the program renders, and refuses only --mpi") {
  const ScratchFolder folder;
  fs::copy_file(WARPATH_PROGRAM, folder / "warpath");
  const Starter alone{{folder / "warpath"}};
  CHECK(run(folder, render_box() + Words{"--spp", "1", "-o", "a.exr"}, alone).status == 0);
  const Outcome outcome = run(folder, shared_render(), alone);
  CHECK((outcome.refused_for("--mpi: MPI cannot be loaded") && outcome.refused_for("lacks its MPI module")));
}

TEST_CASE("Processes that were started together but do not share the render are told so") {
  const ScratchFolder folder;
  Starter starter = ranks(1);
  starter.command = {WARPATH_PROGRAM};
  starter.environment.emplace_back("PMI_SIZE=4");
  CHECK(run(folder, shared_render(), starter).refused_for("4 processes were started"));
  CHECK_THAT(run(folder, render_box() + Words{"--spp", "1", "-o", "a.exr"}, starter).err,
             ContainsSubstring("--mpi shares one"));
}

}  // namespace warpath::test
