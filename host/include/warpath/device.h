// Where a scene is rendered, and how the kernel is launched there. No tuning changes a bit of the image.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <warpath/scheduler.h>

namespace warpath {

struct Gpu {
  int index = 0;
  std::string name;
  int compute_capability = 0;  // 90 for sm_90
  int sms = 0;
  int threads_per_sm = 0;
  int blocks_per_sm = 0;
  int registers_per_sm = 0;
  std::uint64_t shared_bytes_per_sm = 0;
  std::uint64_t memory_bytes = 0;
  bool watchdog = false;  // a display's watchdog ends long launches
  std::string problem;    // why it cannot be used; empty if it can
};

struct GpuList {
  std::vector<Gpu> gpus;
  int driver_cuda_version = 0;  // 13000 for 13.0; 0 without a driver
  std::string problem;          // why there are none
};

GpuList list_gpus();

// The number of CPU threads that this process may run at once.
int cpu_threads();

class Team;

struct DeviceChoice {
  static constexpr int the_cpu = -1;

  enum class Kind { automatic, cpu, cuda };  // `automatic` takes a GPU if it can; `cuda` never falls back

  Kind kind = Kind::automatic;
  std::optional<int> index;    // of the GPU; else the first that can be used
  std::optional<int> threads;  // of the CPU, for rendering and for building trees; else all
  bool exact = false;          // slower arithmetic, with which every device gives the same bits

  // Devices that share each render, in place of `index`: indices of GPUs, or `the_cpu`. One may be named twice.
  std::vector<int> several;
  bool all = false;  // every GPU that can be used

  std::optional<std::uint64_t> max_memory;  // in bytes, on each device

  // Renders are shared with these ranks, and the GPU that is tried first is the node's next. See team.h.
  std::shared_ptr<Team> team;
};

enum class Loop { while_while, if_if };
enum class TreeLayout { bvh2, bvh4, bvh8 };
enum class StackPlace { local, shared };  // `shared` keeps the stack's top in shared memory

// `automatic` starts with a quickly built tree, and switches to `sbvh` if the render is long enough to gain from it.
enum class TreeBuilder { automatic, sbvh, sah, gpu };

// Whether NVRTC compiles a GPU kernel for exactly the scene's features: in the background if the render is long enough
// (`automatic`), before the render starts (`on`), or never. Without NVRTC the precompiled kernels are used.
enum class Specialize { automatic, on, off };

// An absent value takes the fastest known default for the scene's kernel. docs/command-line.md describes each.
struct Tuning {
  Scheduler scheduler = Scheduler::automatic;
  std::optional<Loop> loop;
  std::optional<TreeLayout> layout;
  TreeBuilder builder = TreeBuilder::automatic;

  // Aila and Laine's rules of traversal. They fix the loop, the layout and the thresholds.
  bool classic = false;

  std::optional<int> block, blocks_per_sm, registers;  // for a GPU only
  std::optional<StackPlace> stack;                     // likewise
  std::optional<int> threads;                          // for the CPU only: those that render, if not DeviceChoice's
  std::optional<int> paths;                            // in flight, under the wavefront and cooperative schedulers
  std::optional<int> batch, lanes;
  std::optional<int> refill, shade, leaf, triangle;  // thresholds, in lanes
  std::optional<int> shading_warps;                  // of each block, under the exchange scheduler

  Specialize specialize = Specialize::automatic;
  std::optional<int> shade_block, shade_registers;  // of the wavefront's shading kernel, on a GPU
};

// The launch configuration that was used.
struct LaunchReport {
  Scheduler scheduler = Scheduler::persistent;
  Loop loop = Loop::while_while;
  TreeLayout layout = TreeLayout::bvh4;
  TreeBuilder builder = TreeBuilder::sah;
  std::string kernel;  // "matte", "opaque", "standard" or "general"

  // On the CPU, `sms` counts threads, each with one block of one lane, and `registers` is 0.
  int sms = 0;
  int block = 0;
  int blocks_per_sm = 0;
  int registers = 0;

  // Of a GPU's kernel; under the wavefront scheduler, of the one that traces.
  StackPlace stack = StackPlace::local;
  int spill_bytes = 0;       // a thread's local memory beyond its traversal stack
  int shared_bytes = 0;      // of a block
  double occupancy = 0;      // resident threads, over the most that an SM can hold
  std::string limiter;       // of the occupancy: "registers", "shared memory", "blocks", "threads" or "blocks-per-sm"
  int calculator_block = 0;  // the block size that CUDA's occupancy calculator suggests

  // 0 where the scheduler or the loop has no use for it; such an option is refused.
  int paths = 0;
  int batch = 0;
  int lanes = 0;
  int refill = 0;
  int shade = 0;
  int leaf = 0;
  int triangle = 0;
  int shading_warps = 0;
  int shade_block = 0;
  int shade_registers = 0;

  bool specialized = false;  // the kernel was compiled at run time, for this scene's features
  std::string note;          // for the user, if the kernel that was asked for is not available; else empty
};

}  // namespace warpath
