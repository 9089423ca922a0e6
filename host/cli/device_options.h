// The options that choose where to run.
#pragma once

#include <CLI/CLI.hpp>

#include <warpath/device.h>

namespace warpath::cli {

enum class DeviceCount { one, several };

// As in 1.5GB or 512MiB.
std::uint64_t read_bytes(const std::string& option, const std::string& text);

void add_device_options(CLI::App& command, DeviceChoice& device, DeviceCount count = DeviceCount::one);

}  // namespace warpath::cli
