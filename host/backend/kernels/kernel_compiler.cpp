#include "host/backend/kernels/kernel_compiler.h"

#include <cstdlib>

#include <fmt/format.h>

#include <warpath/error.h>

#include "megakernel/launch/device_sources.h"

namespace warpath {
namespace {

// A kernel takes about 4 seconds to compile.
constexpr double min_seconds_left = 5;
constexpr std::chrono::seconds min_time_wanted{10};

std::string cache_key(const KernelSpec& spec) {
  return fmt::format("{}\n{}\n{}", device_sources_hash(), Nvrtc::identity(spec.architecture), source_of(spec));
}

}  // namespace

KernelCompiler::KernelCompiler(std::filesystem::path cache_folder, std::string library)
    : cache_(std::move(cache_folder)), library_(std::move(library)) {}

KernelCompiler::~KernelCompiler() { stop_.request_stop(); }

std::shared_ptr<KernelCompiler> KernelCompiler::shared() {
  static std::mutex mutex;
  static std::weak_ptr<KernelCompiler> known;
  const std::scoped_lock lock(mutex);
  std::shared_ptr<KernelCompiler> compiler = known.lock();
  if (!compiler) {
    const char* library = std::getenv("WARPATH_NVRTC");
    known = compiler = std::make_shared<KernelCompiler>(DiskCache::default_folder(), library != nullptr ? library : "");
  }
  return compiler;
}

KernelCompiler::Job& KernelCompiler::find(const KernelSpec& spec) {
  const std::scoped_lock lock(mutex_);
  const auto [entry, is_new] = jobs_.try_emplace(spec);
  Job& job = entry->second;
  if (is_new) {
    job.spec_ = spec;
    job.code_ = cache_.load(cache_key(spec)).value_or("");
    job.done_ = !job.code_.empty();
  }
  return job;
}

void KernelCompiler::start(Job& job) {
  if (job.done() || job.queued_.exchange(true)) return;
  const std::scoped_lock lock(mutex_);
  queue_.push_back(&job);
  // One core is left for launching kernels.
  if (queue_.size() > idle_workers_ && std::ssize(workers_) < std::max(cpu_threads() - 1, 1)) {
    workers_.emplace_back([this] { work(); });
  }
  queue_filled_.notify_one();
}

void KernelCompiler::start_if_worthwhile(Job& job, double seconds_left) {
  if (seconds_left >= min_seconds_left || std::chrono::steady_clock::now() - job.first_wanted_ >= min_time_wanted) {
    start(job);
  }
}

void KernelCompiler::finish(Job& job) {
  if (!job.done()) std::call_once(job.compiled_, [&] { compile(job); });
}

void KernelCompiler::reject(const Job& job) const { cache_.remove(cache_key(job.spec_)); }

bool KernelCompiler::can_compile() {
  try {
    nvrtc();
    return true;
  } catch (const Error&) {
    return false;
  }
}

const Nvrtc& KernelCompiler::nvrtc() {
  const std::scoped_lock lock(loading_);
  try {
    if (!tried_loading_.exchange(true)) nvrtc_.emplace(library_);
  } catch (const Error& error) {
    load_failure_ = error.what();
  }
  if (!nvrtc_) throw Error(load_failure_);
  return *nvrtc_;
}

void KernelCompiler::compile(Job& job) {
  try {
    // Another process may have stored it since find() looked.
    const std::string key = cache_key(job.spec_);
    job.code_ = cache_.load(key).value_or("");
    if (job.code_.empty() && delegate_) job.code_ = delegate_(job.spec_);
    if (job.code_.empty()) {
      job.code_ = nvrtc().compile(source_of(job.spec_), job.spec_.architecture, stop_.get_token());
      cache_.store(key, job.code_);
    }
  } catch (const std::exception& error) {
    if (job.code_.empty()) job.failure_ = error.what();
  }
  job.done_ = true;
}

void KernelCompiler::work() {
  std::unique_lock lock(mutex_);
  while (true) {
    ++idle_workers_;
    queue_filled_.wait(lock, stop_.get_token(), [&] { return !queue_.empty(); });
    --idle_workers_;
    if (stop_.stop_requested()) return;
    Job& job = *queue_.front();
    queue_.pop_front();
    lock.unlock();
    finish(job);
    lock.lock();
  }
}

}  // namespace warpath
