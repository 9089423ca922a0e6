#include "host/dataset/supervisor.h"

#include <algorithm>
#include <deque>
#include <list>

#include <fmt/format.h>
#include <poll.h>

#include "host/dataset/workers/messages.h"
#include "host/dataset/workers/process.h"

namespace warpath::dataset {
namespace {

namespace fs = std::filesystem;

// A driver may have to compile the kernels first.
constexpr double start_seconds = 900;

// Each device gets its share of the threads.
std::vector<DeviceChoice> split_devices(const DeviceChoice& choice) {
  std::vector<int> indices = choice.several;
  for (const Gpu& gpu : choice.all ? list_gpus().gpus : std::vector<Gpu>()) {
    if (gpu.problem.empty()) indices.push_back(gpu.index);
  }
  DeviceChoice one = choice;
  one.several.clear();
  one.all = false;
  if (indices.empty()) return {one};
  std::vector<DeviceChoice> devices;
  for (const int index : indices) {
    const bool is_cpu = index == DeviceChoice::the_cpu;
    one.kind = is_cpu ? DeviceChoice::Kind::cpu : DeviceChoice::Kind::cuda;
    one.index = is_cpu ? std::nullopt : std::optional(index);
    one.threads = std::max(choice.threads.value_or(cpu_threads()) / static_cast<int>(indices.size()), 1);
    devices.push_back(one);
  }
  return devices;
}

struct Slot {
  explicit Slot(DatasetRequest own) : request(std::move(own)) {}

  DatasetRequest request;  // with one device, and no inputs
  std::optional<WorkerProcess> process;
  std::map<std::uint64_t, fs::path> drafts;  // of the jobs that it holds, by the asset's index
  bool is_ready = false;
  bool has_been_ready = false;
  bool is_isolating = false;  // its one job is a suspect
  bool is_retired = false;
  Timeout silence;
};

class Supervisor {
 public:
  Supervisor(const DatasetRequest& request, std::span<const Asset> assets, OutputFolder& folder,
             const SupervisorCallbacks& callbacks)
      : assets_(assets), folder_(folder), callbacks_(callbacks), silence_seconds_(2 * request.timeout) {
    DatasetRequest own = request;
    own.inputs = {};
    own.list = {};
    for (const DeviceChoice& device : split_devices(request.device)) {
      own.device = device;
      slots_.emplace_back(own);
    }
  }

  void run() {
    while (settled_ < assets_.size() && callbacks_.go_on()) {
      for (bool assigned = true; assigned;) {
        assigned = false;
        for (Slot& slot : slots_) guard(slot, [&] { assigned |= assign_job(slot); });
      }
      wait_for_reports();
      for (Slot& slot : slots_) guard(slot, [&] { listen(slot); });
    }
  }

 private:
  std::string silence_cause() const {
    return fmt::format("made no progress for {} s; raise `DatasetRequest::timeout`", silence_seconds_);
  }

  void guard(Slot& slot, const std::function<void()>& step) {
    try {
      step();
    } catch (const ChannelClosed& closed) {
      // A worker that fails as it starts says why, and may be gone before its first job is sent.
      while (!closed.timed_out && slot.process && slot.process->channel().is_readable() && try_to_hear(slot)) {
      }
      if (slot.process) lose(slot, "the renderer " + (closed.timed_out ? silence_cause() : slot.process->end()));
    }
  }

  bool try_to_hear(Slot& slot) {
    try {
      hear(slot);
      return true;
    } catch (const ChannelClosed&) {
      return false;
    }
  }

  // Gives the slot one job, if it has room. A suspect waits until the worker holds nothing else.
  bool assign_job(Slot& slot) {
    const bool has_suspects = !suspects_.empty();
    const std::size_t room = has_suspects ? 1 : 2 * parsers_of(slot.request) + 2;
    if (slot.is_retired || (slot.is_isolating && !slot.drafts.empty()) || slot.drafts.size() >= room) return false;
    if (!has_suspects && next_ == assets_.size()) return false;
    const bool starts = !slot.process;
    if (starts) slot.process.emplace(slot.request.program, Role::render, slot.request.output);
    if (slot.drafts.empty()) slot.silence = Timeout(slot.is_ready ? silence_seconds_ : start_seconds);

    const std::uint64_t number = has_suspects ? suspects_.front() : next_++;
    if (has_suspects) suspects_.pop_front();
    slot.is_isolating = has_suspects;
    const fs::path& draft = slot.drafts[number] = folder_.new_draft();
    if (starts) slot.process->channel().send(slot.request, slot.silence);
    slot.process->channel().send(Job{number, assets_[number], draft}, slot.silence);
    return true;
  }

  void wait_for_reports() {
    std::vector<pollfd> sockets;
    for (Slot& slot : slots_) {
      if (slot.process) sockets.push_back({slot.process->channel().socket(), POLLIN, 0});
    }
    if (!sockets.empty()) poll(sockets.data(), sockets.size(), Channel::poll_milliseconds);
  }

  void listen(Slot& slot) {
    while (slot.process && slot.process->channel().is_readable()) hear(slot);
    if (slot.process && !slot.drafts.empty() && slot.silence.has_expired()) throw ChannelClosed(true);
  }

  void hear(Slot& slot) {
    auto report = slot.process->channel().receive<Report>(Timeout(silence_seconds_));
    switch (report.kind) {
      case Report::Kind::ready:
        pin_device(slot, report);
        break;
      case Report::Kind::settled:
        settle(slot, report.job, std::move(report.result));
        break;
      case Report::Kind::fault:
        return lose(slot, report.text, report.error_kind);
      case Report::Kind::cannot_write:
        throw Error(report.text, Error::Kind::system);
      default:
        break;
    }
    if (slot.is_ready) slot.silence = Timeout(silence_seconds_);
  }

  // After a fault, `auto` must not move to another kind of device, whose bits differ.
  void pin_device(Slot& slot, const Report& report) const {
    if (!report.text.empty()) callbacks_.on_note("rendering on the CPU: " + report.text);
    slot.request.device.kind = report.gpu ? DeviceChoice::Kind::cuda : DeviceChoice::Kind::cpu;
    slot.request.device.index = report.gpu;
    slot.is_ready = slot.has_been_ready = true;
  }

  void settle(Slot& slot, std::uint64_t number, AssetResult result) {
    const fs::path draft = slot.drafts.extract(number).mapped();
    ++settled_;
    callbacks_.on_result(assets_[number], std::move(result), draft);
    fs::remove_all(draft);
  }

  void lose(Slot& slot, const std::string& cause, Error::Kind kind = Error::Kind::system) {
    slot.process.reset();
    const bool was_ready = std::exchange(slot.is_ready, false);
    if (was_ready && slot.is_isolating && !slot.drafts.empty()) {
      const std::uint64_t number = slot.drafts.begin()->first;
      AssetResult result = identify(assets_[number]);
      result.error = fmt::format("{}: {}", result.asset, cause);
      return settle(slot, number, result);
    }
    for (const auto& [number, draft] : std::exchange(slot.drafts, {})) {
      fs::remove_all(draft);
      suspects_.push_back(number);
    }
    if (was_ready) return callbacks_.on_note(cause + "; its assets are tried again, one at a time");

    slot.is_retired = true;
    if (!slot.has_been_ready || std::ranges::all_of(slots_, &Slot::is_retired)) throw Error(cause, kind);
    callbacks_.on_note("a device could not be opened again, and the others go on: " + cause);
  }

  std::span<const Asset> assets_;
  OutputFolder& folder_;
  const SupervisorCallbacks& callbacks_;
  double silence_seconds_;  // longer than a parser may take, so that its own timeout comes first

  std::list<Slot> slots_;
  std::deque<std::uint64_t> suspects_;
  std::uint64_t next_ = 0;
  std::uint64_t settled_ = 0;
};

}  // namespace

void supervise(const DatasetRequest& request, std::span<const Asset> assets, OutputFolder& folder,
               const SupervisorCallbacks& callbacks) {
  if (!assets.empty()) Supervisor(request, assets, folder, callbacks).run();
}

}  // namespace warpath::dataset
