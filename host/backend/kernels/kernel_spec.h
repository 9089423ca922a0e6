// Everything that a GPU kernel is compiled for.
#pragma once

#include <compare>
#include <string>

#include "host/backend/kernel_choice.h"

namespace warpath {

struct KernelSpec {
  int architecture = 0;  // 90 for sm_90
  Scheduler scheduler = Scheduler::persistent;
  Features features = 0;
  bool exact = false;
  int node_width = 4;
  bool shared_stack = false;
  bool counting = false;
  int registers = 0;        // the cap
  int shade_registers = 0;  // the cap of the wavefront's shading kernel; else 0

  auto operator<=>(const KernelSpec&) const = default;
};

// The best kernel for the request: exactly its features, and defaults for what its tuning leaves open.
KernelSpec spec_for(const KernelRequest& request, int architecture, bool exact);

// The translation unit that NVRTC compiles.
std::string source_of(const KernelSpec& spec);

}  // namespace warpath
