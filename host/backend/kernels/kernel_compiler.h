// Finds kernels in the disk cache, and compiles missing ones on background threads. It needs no GPU, and any thread may
// use it.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "host/backend/kernels/disk_cache.h"
#include "host/backend/kernels/kernel_spec.h"
#include "host/backend/kernels/nvrtc.h"

namespace warpath {

class KernelCompiler {
 public:
  // It lives as long as its compiler.
  class Job {
   public:
    bool done() const { return done_; }

    // Once it is done, exactly one of these is not empty.
    const std::string& code() const { return code_; }
    const std::string& failure() const { return failure_; }

   private:
    friend class KernelCompiler;

    KernelSpec spec_;
    std::chrono::steady_clock::time_point first_wanted_ = std::chrono::steady_clock::now();
    std::atomic<bool> queued_ = false;
    std::atomic<bool> done_ = false;
    std::once_flag compiled_;
    std::string code_, failure_;
  };

  // `library` is as for Nvrtc.
  KernelCompiler(std::filesystem::path cache_folder, std::string library);
  KernelCompiler(const KernelCompiler&) = delete;
  KernelCompiler& operator=(const KernelCompiler&) = delete;
  // Cancels what is unfinished.
  ~KernelCompiler();

  // The one that all devices share while any holds it. It uses the default cache and $WARPATH_NVRTC.
  static std::shared_ptr<KernelCompiler> shared();

  // `compile` then takes the place of NVRTC and of storing in the cache: it returns a kernel's code, or throws. Call
  // this before any job is started. A call of `compile` cannot be cancelled.
  void delegate_to(std::function<std::string(const KernelSpec&)> compile) { delegate_ = std::move(compile); }

  // Done at once if the kernel is cached. This neither loads NVRTC nor compiles.
  Job& find(const KernelSpec& spec);

  // Queues the job, unless it is queued or done.
  void start(Job& job);

  // The same, but only if the kernel is likely to be finished in time to be of use: if the render has a long time left,
  // or if short renders have been asking for this kernel for a while.
  void start_if_worthwhile(Job& job, double seconds_left);

  // Returns when the job is done. If no thread has begun it, this one compiles it.
  void finish(Job& job);

  // Removes a kernel that the driver has refused from the disk cache.
  void reject(const Job& job) const;

  // Loads NVRTC, to see whether it is there.
  bool can_compile();

  bool has_loaded_nvrtc() const { return tried_loading_; }

 private:
  const Nvrtc& nvrtc();
  void compile(Job& job);
  void work();

  DiskCache cache_;
  std::string library_;
  std::function<std::string(const KernelSpec&)> delegate_;

  std::mutex loading_;
  std::atomic<bool> tried_loading_ = false;
  std::optional<Nvrtc> nvrtc_;
  std::string load_failure_;

  std::mutex mutex_;  // for the rest
  std::map<KernelSpec, Job> jobs_;
  std::deque<Job*> queue_;
  std::size_t idle_workers_ = 0;
  std::condition_variable_any queue_filled_;
  std::stop_source stop_;
  std::vector<std::jthread> workers_;  // last, so that they are joined first
};

}  // namespace warpath
