#include "host/backend/cuda_kernels.h"

#include <cuda_runtime_api.h>
#include <fmt/format.h>

#include <warpath/error.h>
#include <warpath/names.h>

#include "host/backend/cuda_calls.h"
#include "host/backend/kernels/launch_shape.h"
#include "host/backend/kernels/precompiled.h"
#include "host/backend/tuning/options.h"

namespace warpath {
namespace {

constexpr std::string_view loading = "loading a specialised kernel";

// The names are those of megakernel/launch/specialized.cuh.
CompiledKernels find_entries(cudaLibrary_t library, Scheduler scheduler) {
  const auto entry = [&](const char* name) -> const void* {
    cudaKernel_t kernel = nullptr;
    check(cudaLibraryGetKernel(&kernel, library, name), loading);
    return kernel;
  };
  CompiledKernels kernels{{entry("warpath_main")}};
  void* facts = nullptr;
  check(cudaLibraryGetGlobal(&facts, nullptr, library, "warpath_facts"), loading);
  check(cudaMemcpyAsync(&kernels.facts, facts, sizeof kernels.facts, cudaMemcpyDeviceToHost, cudaStreamPerThread),
        loading);
  check(cudaStreamSynchronize(cudaStreamPerThread), loading);
  if (scheduler == Scheduler::wavefront) {
    kernels.entries.advance = entry("warpath_advance");
    kernels.entries.begin = entry("warpath_begin");
    kernels.entries.sort = kernels.facts.sorts ? entry("warpath_sort") : nullptr;
    kernels.entries.shade = entry("warpath_shade");
  }
  return kernels;
}

}  // namespace

KernelSpec CudaKernels::checked_spec(const KernelRequest& request) const {
  require_options_of_device(request.tuning, true);
  if (request.scheduler == Scheduler::grid && request.tuning.blocks_per_sm) {
    throw Error("`Tuning::blocks_per_sm`: under `Tuning::scheduler` grid the GPU places the blocks; leave one out");
  }
  if (request.scheduler == Scheduler::exchange && gpu_.compute_capability < 70) {
    throw Error("`Tuning::scheduler` exchange needs a GPU from sm_70 up; leave it out");
  }
  if (request.scheduler == Scheduler::cooperative && attribute_of(gpu_.index, cudaDevAttrCooperativeLaunch) == 0) {
    throw Error("`Tuning::scheduler` cooperative: this GPU or its driver has no cooperative launch; use wavefront");
  }
  return spec_for(request, gpu_.compute_capability, exact_);
}

// A cooperative kernel needs the toolkit's headers, which NVRTC does not come with.
bool CudaKernels::needs_compiler(const KernelSpec& wanted, const Tuning& tuning) const {
  if (tuning.specialize == Specialize::off || wanted.scheduler == Scheduler::cooperative) return false;
  const Variant* nearest = nearest_variant(wanted, tuning);
  return nearest == nullptr || spec_of(*nearest, gpu_.compute_capability) != wanted;
}

ChosenKernel CudaKernels::choose(const KernelRequest& request) {
  const Tuning& tuning = request.tuning;
  const KernelSpec wanted = checked_spec(request);
  if (!needs_compiler(wanted, tuning)) return choose_precompiled(wanted, tuning, "");

  KernelCompiler::Job& job = compiler_->find(wanted);
  const bool waits = request.wait || tuning.specialize == Specialize::on || nearest_variant(wanted, tuning) == nullptr;
  if (waits) compiler_->finish(job);
  if (!job.done()) {
    ChosenKernel chosen = choose_precompiled(wanted, tuning, "");
    if (!chosen.report.note.empty())
      add_note(chosen.report, "`Tuning::specialize` on compiles the wanted kernel first");
    chosen.poll = [compiler = compiler_.get(), &job](double seconds_left) {
      compiler->start_if_worthwhile(job, seconds_left);
      return job.done() && job.failure().empty();
    };
    return chosen;
  }
  const Module& module = load(wanted, job);
  if (!module.failure.empty()) return choose_precompiled(wanted, tuning, waits ? module.failure : "");
  try {
    ChosenKernel chosen = shape(wanted, module.kernels, tuning, false);
    chosen.report.specialized = true;
    return chosen;
  } catch (const Error& error) {
    // A render that began with a precompiled kernel must be able to go on.
    if (waits || error.kind() != Error::Kind::input) throw;
    return choose_precompiled(wanted, tuning, "");
  }
}

// `reason` is why there is no specialised kernel, if the user should be told.
ChosenKernel CudaKernels::choose_precompiled(const KernelSpec& wanted, const Tuning& tuning,
                                             const std::string& reason) {
  const Variant* variant = nearest_variant(wanted, tuning);
  if (variant == nullptr) {
    const std::string what =
        wanted.counting ? "a counting build"
                        : fmt::format("`Tuning::scheduler` {} `Tuning::layout` bvh{}{}", name_of(wanted.scheduler),
                                      wanted.node_width, wanted.exact ? " `DeviceChoice::exact`" : "");
    throw Error(fmt::format("{}: no such kernel is precompiled for this scene, and {}", what,
                            reason.empty() ? "it cannot be specialised; leave an option out" : reason));
  }
  const KernelSpec spec = spec_of(*variant, gpu_.compute_capability);
  const bool substitute = spec.registers > wanted.registers || spec.shade_registers > wanted.shade_registers;
  ChosenKernel chosen = shape(spec, variant->kernels, tuning, substitute);
  if (const std::string unmet = unmet_options(spec, tuning); !unmet.empty()) {
    add_note(chosen.report, fmt::format("no precompiled kernel has {}, so the nearest is used", unmet));
  }
  if (!reason.empty()) add_note(chosen.report, "the kernel is not specialised: " + reason);
  return chosen;
}

// The occupancy calculator asks the driver dozens of questions, which a small render would notice.
ChosenKernel CudaKernels::shape(const KernelSpec& spec, const CompiledKernels& kernels, const Tuning& tuning,
                                bool substitute) {
  const std::tuple key(kernels.entries.main, substitute, tuning.stack, tuning.block, tuning.blocks_per_sm,
                       tuning.shading_warps, tuning.shade_block);
  const std::scoped_lock lock(mutex_);
  if (const auto known = shapes_.find(key); known != shapes_.end()) return known->second;
  return shapes_.emplace(key, shape_launch(gpu_, spec, kernels, tuning, substitute)).first->second;
}

const CudaKernels::Module& CudaKernels::load(const KernelSpec& spec, const KernelCompiler::Job& job) {
  const std::scoped_lock lock(mutex_);
  const auto [entry, is_new] = modules_.try_emplace(spec, Module{.failure = job.failure()});
  Module& module = entry->second;
  if (!is_new || !module.failure.empty()) return module;
  try {
    cudaLibrary_t library = nullptr;
    check(cudaLibraryLoadData(&library, job.code().data(), nullptr, nullptr, 0, nullptr, nullptr, 0), loading);
    module.library = std::shared_ptr<CUlib_st>(library, cudaLibraryUnload);
    module.kernels = find_entries(library, spec.scheduler);
  } catch (const Error& error) {
    module.failure = error.what();
    compiler_->reject(job);
  }
  return module;
}

void CudaKernels::precompile(const KernelRequest& request) {
  const KernelSpec wanted = checked_spec(request);
  if (!needs_compiler(wanted, request.tuning)) return;
  KernelCompiler::Job& job = compiler_->find(wanted);
  request.wait ? compiler_->finish(job) : compiler_->start(job);
}

std::vector<int> CudaKernels::register_caps(const KernelRequest& request) {
  const KernelSpec wanted = spec_for(request, gpu_.compute_capability, exact_);
  const bool may_compile = request.tuning.specialize != Specialize::off && wanted.scheduler != Scheduler::cooperative;
  if (request.wait && may_compile && compiler_->can_compile()) return {56, 64, 72, 80, 96};
  const Variant* variant = nearest_variant(wanted, request.tuning);
  return variant != nullptr ? std::vector{variant->registers} : std::vector<int>{};
}

}  // namespace warpath
