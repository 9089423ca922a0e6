#include "host/dataset/workers/kernel_worker.h"

#include <warpath/error.h>

#include "host/dataset/workers/process.h"

namespace warpath::dataset {
namespace {

// As in KernelCompiler::Job.
struct CompiledKernel {
  std::string code, failure;
};

}  // namespace

void compile_kernels_in_workers(KernelCompiler& compiler, const std::filesystem::path& program) {
  compiler.delegate_to([program](const KernelSpec& spec) {
    WorkerProcess worker(program, Role::kernel, "NVRTC");
    try {
      worker.channel().send(spec);
      const auto kernel = worker.channel().receive<CompiledKernel>();
      if (!kernel.failure.empty()) throw Error(kernel.failure);
      return kernel.code;
    } catch (const ChannelClosed&) {
      throw Error("its compiler " + worker.end());
    }
  });
}

void serve_kernel(Channel& channel) {
  const std::shared_ptr<KernelCompiler> compiler = KernelCompiler::shared();
  KernelCompiler::Job& job = compiler->find(channel.receive<KernelSpec>());
  compiler->finish(job);
  channel.send(CompiledKernel{job.code(), job.failure()});
}

}  // namespace warpath::dataset
