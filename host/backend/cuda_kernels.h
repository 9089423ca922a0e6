// One GPU's kernels: the precompiled ones, and those that are specialised to a scene at run time. It outlives scenes.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <tuple>

#include "host/backend/kernels/kernel_compiler.h"
#include "megakernel/launch/variants.h"

namespace warpath {

// The GPU must be current for choose(). Any thread may call these.
class CudaKernels {
 public:
  CudaKernels(Gpu gpu, bool exact) : gpu_(std::move(gpu)), exact_(exact) {}

  // A specialised kernel if it is ready, else the nearest precompiled one. It waits for the compiler only under
  // KernelRequest::wait or Specialize::on, or if no precompiled kernel can run the request at all.
  ChosenKernel choose(const KernelRequest& request);

  // Compiles the specialised kernel: in the background, unless the request waits.
  void precompile(const KernelRequest& request);

  // The caps that are worth trying for the request.
  std::vector<int> register_caps(const KernelRequest& request);

 private:
  struct Module {
    std::shared_ptr<void> library;  // a cudaLibrary_t
    CompiledKernels kernels;
    std::string failure;  // if it could not be compiled or loaded
  };

  KernelSpec checked_spec(const KernelRequest& request) const;
  bool needs_compiler(const KernelSpec& wanted, const Tuning& tuning) const;
  ChosenKernel choose_precompiled(const KernelSpec& wanted, const Tuning& tuning, const std::string& reason);
  ChosenKernel shape(const KernelSpec& spec, const CompiledKernels& kernels, const Tuning& tuning, bool substitute);
  const Module& load(const KernelSpec& spec, const KernelCompiler::Job& job);

  Gpu gpu_;
  bool exact_;
  std::shared_ptr<KernelCompiler> compiler_ = KernelCompiler::shared();
  std::mutex mutex_;
  std::map<KernelSpec, Module> modules_;

  // By the kernel's address and all that shape_launch() reads of the tuning.
  using Number = std::optional<int>;
  std::map<std::tuple<const void*, bool, std::optional<StackPlace>, Number, Number, Number, Number>, ChosenKernel>
      shapes_;
};

}  // namespace warpath
