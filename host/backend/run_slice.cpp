#include "host/backend/run_slice.h"

#include <nvtx3/nvtx3.hpp>

#include <warpath/error.h>

#include "host/system/stopwatch.h"

namespace warpath {
namespace {

// The host reads a wavefront's counters only this often.
constexpr int rounds_between_reads = 8;

class SliceRun {
 public:
  SliceRun(Device& device, const ChosenKernel& kernel, const Launch& launch, const SliceRequest& request)
      : device_(device), kernel_(kernel), launch_(launch), request_(request) {
    launch_.jobs = request.jobs;
    device_.copy(launch_.counters, &counters_, sizeof counters_);
  }

  Counters one_launch() {
    if (request_.seconds) launch_.deadline = static_cast<std::uint32_t>(*request_.seconds * 1e6);
    enqueue(kernel_.main);
    read_counters();
    if (counters_.unfinished != 0) {
      throw Error("the exchange scheduler left paths unfinished, which is a fault; use `Tuning::scheduler` persistent",
                  Error::Kind::system);
    }
    counters_.next_job = min(counters_.next_job, request_.jobs.count);
    return counters_;
  }

  // A plain launch cannot stop early, so under a deadline each is sized to the time left, by the speed so far.
  Counters grids() {
    std::uint32_t done = 0;
    double wanted = request_.seconds ? 4.0 * kernel_.main.resident_warps * kernel_.main.block : request_.jobs.count;
    do {
      const auto count = static_cast<std::uint32_t>(std::clamp<double>(wanted, 1, request_.jobs.count - done));
      KernelCall call = kernel_.main;
      call.blocks = static_cast<int>((count + call.block - 1) / call.block);
      launch_.jobs = request_.jobs.part(done, count);
      enqueue(call);
      read_counters();
      done += count;
      wanted = done * std::clamp(request_.seconds.value_or(0) / stopwatch_.seconds() - 1, 0.25, 8.0);
    } while (done < request_.jobs.count && !late());
    counters_.next_job = done;
    return counters_;
  }

  Counters rounds() {
    do {
      if (late()) launch_.deadline = 0;
      for (int round = 0; round < rounds_between_reads; ++round) {
        for (const KernelCall* stage :
             {&kernel_.advance, &kernel_.begin, &kernel_.main, &kernel_.sort, &kernel_.shade}) {
          if (stage->address != nullptr) enqueue(*stage);
        }
      }
      read_counters();
    } while (counters_.wave.survivors > 0 || (counters_.next_job < request_.jobs.count && !late()));
    return counters_;
  }

 private:
  bool late() const { return request_.seconds && stopwatch_.seconds() >= *request_.seconds; }
  void read_counters() { device_.copy(&counters_, launch_.counters, sizeof counters_); }

  void enqueue(const KernelCall& call) {
    launch_.busy_units_per_warp = Counters::busy_units / static_cast<float>(call.resident_warps);
    device_.enqueue(call, launch_);
  }

  Device& device_;
  const ChosenKernel& kernel_;
  Launch launch_;
  const SliceRequest& request_;
  Counters counters_{};
  Stopwatch stopwatch_;
};

}  // namespace

Counters run_slice(Device& device, const ChosenKernel& kernel, const Launch& launch, const SliceRequest& request) {
  const nvtx3::scoped_range range("slice");
  SliceRun run(device, kernel, launch, request);
  return kernel.scheduler == Scheduler::grid        ? run.grids()
         : kernel.scheduler == Scheduler::wavefront ? run.rounds()
                                                    : run.one_launch();
}

}  // namespace warpath
