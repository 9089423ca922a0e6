// A device whose launches a test can watch, delay or fail.
#pragma once

#include "host/backend/device.h"

namespace warpath::test {

// The CPU, which calls `before_launch` and may claim other arithmetic.
class MockDevice final : public Device {
 public:
  explicit MockDevice(std::function<void()> before_launch, std::string kind = "exact")
      : before_launch_(std::move(before_launch)), kind_(std::move(kind)) {}

  std::string name() const override { return "mock"; }
  std::string arithmetic() const override { return kind_; }
  bool is_gpu() const override { return false; }
  Allocation allocate(std::uint64_t bytes) override { return cpu_->allocate(bytes); }
  Allocation upload(std::span<const std::byte> bytes) override { return cpu_->upload(bytes); }
  void clear(void* target, std::uint64_t bytes) override { cpu_->clear(target, bytes); }
  void copy(void* target, const void* source, std::uint64_t bytes) override { cpu_->copy(target, source, bytes); }
  std::vector<Allocation> bind_textures(std::span<TextureRecord>, std::span<const std::uint8_t>) override { return {}; }
  std::vector<int> register_caps(const KernelRequest& /*request*/) override { return {}; }
  std::uint64_t sum(const FilmSummary& summary) override { return cpu_->sum(summary); }
  void develop(const DevelopTask& task) override { cpu_->develop(task); }
  void develop_frames(const FrameTask& task) override { cpu_->develop_frames(task); }
  void trace_gbuffer(const GBufferTask& task) override { cpu_->trace_gbuffer(task); }
  void trace_pilot(const PilotTask& task) override { cpu_->trace_pilot(task); }
  void build_guide(const GuideBuildTask& task) override { cpu_->build_guide(task); }
  Allocation allocate_shared(std::uint64_t bytes) override { return cpu_->allocate_shared(bytes); }

  void enqueue(const KernelCall& call, const Launch& launch) override {
    before_launch_();
    cpu_->enqueue(call, launch);
  }

  ChosenKernel choose_kernel(const KernelRequest& request) override {
    if (on_request) on_request(request);
    const bool is_ready = is_compiled && is_compiled();
    KernelRequest changed = request;
    if (is_ready) changed.scheduler = Scheduler::exchange;
    ChosenKernel kernel = cpu_->choose_kernel(changed);
    kernel.report.specialized = is_ready;
    if (is_compiled && !is_ready) kernel.poll = [this](double /*seconds_left*/) { return is_compiled(); };
    return kernel;
  }

  // Once this is true, the device offers another kernel, as a GPU does when NVRTC has finished.
  std::function<bool()> is_compiled;
  std::function<void(const KernelRequest&)> on_request;

 private:
  std::unique_ptr<Device> cpu_ = open_cpu(1);
  std::function<void()> before_launch_;
  std::string kind_;
};

}  // namespace warpath::test
