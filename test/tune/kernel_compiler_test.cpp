// Compiling kernels at run time, and their cache. NVRTC needs no GPU.
#include "host/backend/kernels/kernel_compiler.h"

#include <cmath>
#include <csignal>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <fmt/format.h>

#include "host/backend/kernels/precompiled.h"
#include "host/system/files.h"
#include "test/support/scratch_folder.h"

namespace warpath::test {
namespace {

namespace fs = std::filesystem;
using Catch::Matchers::ContainsSubstring;

constexpr const char* no_nvrtc = "/nonexistent/libnvrtc.so";

KernelSpec spec_of(Scheduler scheduler, Features features, const Tuning& tuning = {}) {
  return spec_for({scheduler, features, tuning.layout.value_or(TreeLayout::bvh4), tuning}, 90, false);
}

std::vector<fs::path> files_in(const fs::path& folder) { return {fs::directory_iterator(folder), {}}; }

}  // namespace

TEST_CASE("NVRTC compiles every scheduler that can be specialised") {
  KernelCompiler compiler({}, "");
  KernelSpec counting = spec_of(Scheduler::persistent, feature::matte, {.layout = TreeLayout::bvh8});
  counting.counting = true;
  KernelSpec exact = spec_of(Scheduler::grid, feature::matte | feature::textures, {.layout = TreeLayout::bvh2});
  exact.exact = true;
  std::vector<KernelCompiler::Job*> jobs;
  for (const KernelSpec& spec : {spec_of(Scheduler::exchange, feature::everything),
                                 spec_of(Scheduler::wavefront, feature::opaque), counting, exact}) {
    compiler.start(*jobs.emplace_back(&compiler.find(spec)));
  }
  for (KernelCompiler::Job* job : jobs) {
    compiler.finish(*job);
    REQUIRE(job->failure().empty());
    CHECK(job->code().starts_with("\177ELF"));
    for (const char* name : {"warpath_main", "warpath_facts"}) CHECK(job->code().find(name) != std::string::npos);
    CHECK((job->code().find("warpath_shade") != std::string::npos) == (job == jobs[1]));
  }
}

TEST_CASE("NVRTC never takes the process's handler of SIGINT") {
  KernelCompiler compiler({}, "");
  KernelCompiler::Job& job = compiler.find(spec_of(Scheduler::grid, feature::lambert));
  const auto handler = [] {
    struct sigaction action{};
    sigaction(SIGINT, nullptr, &action);
    return action.sa_handler;
  };
  const auto own = handler();
  int taken = 0;
  for (compiler.start(job); !job.done(); std::this_thread::sleep_for(std::chrono::microseconds(200)))
    taken += handler() != own;
  CHECK(job.failure().empty());
  CHECK(taken == 0);
}

TEST_CASE("A short job does not load NVRTC, a long one compiles in the background, and the next finds the kernel") {
  const ScratchFolder folder;
  const KernelSpec spec = spec_of(Scheduler::grid, feature::matte);
  KernelCompiler first(folder / "cache", "");
  KernelCompiler::Job& job = first.find(spec);
  first.start_if_worthwhile(job, 1);
  std::this_thread::sleep_for(std::chrono::milliseconds(50));
  CHECK((!job.done() && !first.has_loaded_nvrtc()));
  first.start_if_worthwhile(job, HUGE_VAL);
  while (!job.done()) std::this_thread::sleep_for(std::chrono::milliseconds(20));
  REQUIRE(job.failure().empty());

  KernelCompiler second(folder / "cache", no_nvrtc);
  CHECK((second.find(spec).done() && second.find(spec).code() == job.code() && !second.has_loaded_nvrtc()));
  std::vector<KernelSpec> others(4, spec);
  others[0].architecture = 80;
  others[1].features |= feature::alpha;
  others[2].registers = 96;
  others[3].exact = true;
  for (const KernelSpec& other : others) CHECK(!second.find(other).done());

  second.reject(second.find(spec));
  CHECK(files_in(folder / "cache").empty());
}

TEST_CASE("Destroying the compiler cancels its work") {
  const ScratchFolder folder;
  {
    KernelCompiler compiler(folder.path(), "");
    for (int cap = 64; cap < 96; ++cap) {
      compiler.start(compiler.find(spec_of(Scheduler::exchange, feature::general, {.registers = cap})));
    }
    while (!compiler.has_loaded_nvrtc()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  CHECK(files_in(folder.path()).empty());
}

TEST_CASE("Without NVRTC, or for a GPU that it does not know, a job fails and says why") {
  KernelSpec spec = spec_of(Scheduler::grid, feature::matte);
  spec.architecture = 7;
  for (const auto& [library, cause] : {std::pair(no_nvrtc, "NVRTC cannot be loaded"), std::pair("", "NVRTC failed")}) {
    KernelCompiler compiler({}, library);
    KernelCompiler::Job& job = compiler.find(spec);
    compiler.finish(job);
    CHECK((job.done() && job.code().empty()));
    CHECK_THAT(job.failure(), ContainsSubstring(cause));
    CHECK(compiler.can_compile() == (library != no_nvrtc));
  }
}

TEST_CASE("A damaged cache file is a miss, and is replaced") {
  const ScratchFolder folder;
  const DiskCache cache(folder.path());
  const std::string code("one\ntwo\0three", 13);
  cache.store("other", code);
  const std::string of_other_key = read_file(files_in(folder.path()).at(0));
  cache.remove("other");
  cache.store("key", code);
  const fs::path file = files_in(folder.path()).at(0);
  const std::string whole = read_file(file);
  REQUIRE(whole.starts_with("warpath kernel 1 "));
  for (const std::string& damaged : {std::string(), whole.substr(0, 20), whole.substr(0, whole.size() - 1), whole + "x",
                                     "warpath kernel 2" + whole.substr(16), of_other_key}) {
    replace_file(file, damaged);
    CHECK(!cache.load("key"));
    cache.store("key", code);
    CHECK(cache.load("key") == code);
  }
}

TEST_CASE("A cache that cannot be written does no harm, nor does a link in it") {
  const ScratchFolder folder;
  const fs::path notes = folder.write("notes.txt", "mine");
  for (const fs::path& unusable : {fs::path(), notes, notes / "below"}) {
    DiskCache(unusable).store("key", "code");
    CHECK(!DiskCache(unusable).load("key"));
  }
  const DiskCache cache(folder / "cache");
  cache.store("key", "code");
  const fs::path file = files_in(folder / "cache").at(0);
  fs::remove(file);
  fs::create_symlink(notes, file);
  cache.store("key", "code");
  CHECK((read_file(notes) == "mine" && cache.load("key") == "code"));
}

TEST_CASE("Writers share a cache, which keeps its most recently used files and touches no others") {
  const ScratchFolder folder;
  const DiskCache cache(folder.path());
  const std::string code(100000, 'c');
  std::atomic<int> wrong = 0;
  {
    std::vector<std::jthread> writers(4);
    for (std::jthread& writer : writers) {
      writer = std::jthread([&] {
        for (int i = 0; i < 10; ++i) {
          cache.store("key", code);
          wrong += cache.load("key").value_or(code) != code ? 1 : 0;
        }
      });
    }
  }
  CHECK(wrong == 0);

  const fs::path notes = folder.write("notes.txt", "mine");
  for (std::size_t i = 0; i < DiskCache::max_files; ++i) folder.write(fmt::format("{}.warpath-kernel", i), "");
  const auto yesterday = fs::file_time_type::clock::now() - std::chrono::hours(24);
  for (const fs::path& file : files_in(folder.path())) fs::last_write_time(file, yesterday);
  CHECK(cache.load("key") == code);
  cache.store("new", code);
  CHECK(files_in(folder.path()).size() == DiskCache::max_files + 1);
  CHECK((cache.load("key") && cache.load("new") && exists(notes)));
}

TEST_CASE("A kernel that is not precompiled has a nearest one, and what it lacks is named") {
  const Tuning tuning{.registers = 56, .stack = StackPlace::shared};
  KernelSpec wanted = spec_of(Scheduler::persistent, feature::matte, tuning);
  const Variant* nearest = nearest_variant(wanted, tuning);
  REQUIRE(nearest != nullptr);
  const KernelSpec found = warpath::spec_of(*nearest, 90);
  CHECK((found.scheduler == Scheduler::persistent && found.node_width == 4 && !found.exact));
  CHECK(unmet_options(found, tuning) == "`Tuning::stack` shared `Tuning::registers` 56");
  CHECK(unmet_options(found, {}).empty());
  wanted.counting = true;
  CHECK(nearest_variant(wanted, tuning) == nullptr);
}

}  // namespace warpath::test
