// The process that renders on one device. Some of its threads have assets parsed and compile them ahead, one traces,
// one downloads the batch before, and others encode and write behind. Bounded queues between them bound its memory.
#pragma once

#include <functional>
#include <span>

#include <warpath/context.h>

namespace warpath::dataset {

// As run_dataset_worker(), with another way to open the device.
void run_worker(std::span<char* const> arguments, const std::function<Context(const DeviceChoice&)>& open);

}  // namespace warpath::dataset
