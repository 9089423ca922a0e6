// Times many launch configurations of one render, to find the fastest. docs/tuning.md has the method.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <warpath/choices.h>
#include <warpath/render.h>

namespace warpath {

struct Machine {
  std::string device;
  bool is_gpu = false;

  // From NVML; empty or 0 without it.
  std::string driver;
  int max_sm_megahertz = 0;
};

struct Clocks {
  int sm_megahertz = 0;
  int memory_megahertz = 0;
  std::set<std::string> throttling;  // why the clocks are throttled
};

// What a sweep measures: one scene with fixed settings on one device. The methods are as Renderer's.
class Testbed {
 public:
  virtual ~Testbed() = default;

  virtual Machine machine() = 0;
  virtual LaunchReport resolve(const Tuning& tuning) = 0;
  virtual std::vector<int> register_caps(const Tuning& tuning) = 0;
  virtual Trial time_trial(const Tuning& tuning, std::uint64_t samples) = 0;
  virtual std::optional<LaneUse> count_lanes(const Tuning& tuning, std::uint64_t samples) = 0;
  virtual std::optional<Clocks> read_clocks() = 0;
  virtual double now() = 0;  // seconds since any fixed moment

  virtual void precompile(const Tuning& /*tuning*/, bool /*wait*/) {}
};

// The index of the GPU that a Renderer would take; absent if it would take none.
std::optional<int> gpu_for(const DeviceChoice& device);

// `gpu` is the one that `renderer` is on. The renderer must outlive the testbed.
std::unique_ptr<Testbed> open_testbed(Renderer& renderer, const Settings& settings, std::optional<int> gpu);

struct SweepPoint {
  enum class Status { not_measured, measured, cannot_launch, other_pixels };

  Choices choices;   // as asked for
  Choices settings;  // as launched; the same as `choices` if it could not be
  Status status = Status::not_measured;
  std::string reason;  // why it cannot launch, gave other pixels, or has no `lanes`
  LaunchReport launch;

  std::vector<double> seconds;  // of each trial that counts
  Trial last_trial;
  double msamples_per_s = 0;
  double mrays_per_s = 0;
  double noise = 0;  // the standard error of both rates, as a share of them
  std::optional<LaneUse> lanes;

  bool measured() const { return status == Status::measured; }
};

// Points by two axes. Of those that share a cell, the fastest is shown.
struct HeatMap {
  struct Cell {
    int column = 0;
    int row = 0;
    std::size_t point = 0;
  };

  Axis across = Axis::refill;
  std::optional<Axis> down;
  std::vector<Cell> cells;
};

struct Sweep {
  enum class Ending { running, complete, time_limit, cancelled, failed };

  Machine machine;
  std::string scene;
  std::string command;        // that of the plan
  std::uint64_t samples = 0;  // of a pixel, in each trial

  std::vector<SweepPoint> points;  // the first is the default
  HeatMap heat_map;
  std::optional<std::size_t> calculator;  // the fastest point's kernel, at the occupancy calculator's block size
  std::vector<Clocks> clocks;             // read between trials

  Ending ending = Ending::running;
  std::string failure;  // of the device or the system
  double seconds = 0;
  double build_seconds = 0;     // the part of them that went on trees
  double compile_seconds = 0;   // and the part spent waiting for kernels
  std::set<std::string> notes;  // those of the points' launches
};

struct SweepPlan {
  std::map<Axis, std::vector<int>> axes;  // every combination is measured; with none, a guided search chooses
  std::optional<std::uint64_t> samples;   // else enough for a trial of about 25 ms on a GPU, or 100 ms on the CPU
  std::optional<double> time_limit;       // in seconds, see docs/tuning.md; a guided search always has one

  std::string scene;
  std::vector<std::string> command;  // the words of a `render` of the same picture, without --spp and tuning

  std::function<void(const Sweep&)> on_progress;  // after each trial of a point
  std::function<bool()> cancelled;

  Specialize specialize = Specialize::automatic;  // of every point that does not have it as an axis
};

// Throws, naming the setting, unless it can be followed.
void validate(const SweepPlan& plan);

// Throws only if the default point cannot be measured. After that, a failure ends the sweep with what it has.
Sweep run_sweep(Testbed& testbed, const SweepPlan& plan);

// Null if there is none.
const SweepPoint* fastest(const Sweep& sweep, const Choices& having = {});

// Whether their rates differ by no more than three standard errors, or than half a percent.
bool tied(const SweepPoint& first, const SweepPoint& second);

// Why the sweep must count as failed, in one line; else empty.
std::string fault_of(const Sweep& sweep);

// The shell command that renders the point's pixels with its launch.
std::string command_of(const Sweep& sweep, const SweepPoint& point);

// What the sweep shows, one sentence to an element.
std::vector<std::string> findings_of(const Sweep& sweep);

// Lines for a terminal, the fastest point first.
std::vector<std::string> sweep_table(const Sweep& sweep);

std::string sweep_json(const Sweep& sweep);
std::string sweep_csv(const Sweep& sweep);
std::string sweep_html(const Sweep& sweep);
std::string sweep_svg(const Sweep& sweep);  // the curves alone

}  // namespace warpath
