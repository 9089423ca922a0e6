// What a Context holds.
#pragma once

#include <future>

#include <tbb/task_arena.h>

#include <warpath/context.h>
#include <warpath/team.h>

#include "host/backend/open_device.h"

namespace warpath {

struct Context::State {
  State(const DeviceChoice& chosen, std::future<OpenDevices> devices);

  // Waits for the devices. The first call also exchanges their names with the other ranks, so make it in together().
  const std::vector<std::unique_ptr<Device>>& devices();
  Device& first_device() { return *devices().front(); }

  Team* team() const { return choice.team.get(); }

  DeviceChoice choice;
  int threads;
  tbb::task_arena arena;  // compiles scenes and builds trees
  std::shared_future<OpenDevices> opened;

  // Of all devices and ranks. Empty until devices() has returned.
  std::string device_names, arithmetics;
};

}  // namespace warpath
