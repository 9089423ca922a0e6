// Compiling kernels in worker processes. NVRTC needs no GPU.
#include "host/dataset/workers/kernel_worker.h"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "test/dataset/environment.h"
#include "test/support/scratch_folder.h"

namespace warpath::test {
namespace {

KernelSpec small_kernel() { return spec_for({Scheduler::grid, feature::lambert, TreeLayout::bvh4, {}}, 90, false); }

}  // namespace

TEST_CASE("A worker compiles and caches the kernel that this process would, without loading NVRTC here") {
  const ScratchFolder folder;
  const ScopedVariable cache("WARPATH_CACHE", folder.path());
  KernelCompiler delegating({}, "");
  dataset::compile_kernels_in_workers(delegating, "/proc/self/exe");
  KernelCompiler::Job& job = delegating.find(small_kernel());
  delegating.start(job);
  KernelCompiler direct({}, "");
  KernelCompiler::Job& expected = direct.find(small_kernel());
  direct.finish(expected);
  delegating.finish(job);

  REQUIRE(job.failure().empty());
  CHECK(job.code() == expected.code());
  CHECK(!delegating.has_loaded_nvrtc());
  CHECK(KernelCompiler(folder.path(), "").find(small_kernel()).code() == job.code());
}

TEST_CASE("A kernel whose worker crashes or has no NVRTC fails, and says why") {
  const auto [name, value, cause] = GENERATE(Catch::Generators::table<const char*, const char*, const char*>(
      {{"WARPATH_TEST_FAULT", "crash", "its compiler"}, {"WARPATH_NVRTC", "/nonexistent", "NVRTC cannot be loaded"}}));
  const ScopedVariable no_cache("WARPATH_CACHE", "");
  const ScopedVariable fault(name, value);
  KernelCompiler compiler({}, "");
  dataset::compile_kernels_in_workers(compiler, "/proc/self/exe");
  KernelCompiler::Job& job = compiler.find(small_kernel());
  compiler.finish(job);
  CHECK(job.code().empty());
  CHECK_THAT(job.failure(), Catch::Matchers::ContainsSubstring(cause));
}

}  // namespace warpath::test
