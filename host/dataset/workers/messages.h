// What a run and its render workers tell each other. A worker first receives the DatasetRequest, and then Jobs.
#pragma once

#include <algorithm>

#include <warpath/error.h>

#include "host/dataset/assets.h"

namespace warpath::dataset {

struct Job {
  std::uint64_t number = 0;
  Asset asset;
  std::string draft;  // the folder to make and fill
};

struct Report {
  enum class Kind {
    ready,         // the device is open: `gpu`, and in `text` why the CPU was taken
    alive,         // something has advanced
    settled,       // `result` has an error, or the output of an earlier run, or else the job's draft is complete
    fault,         // the worker ends, because of `text`
    cannot_write,  // the same, and the run must end too
  };

  Kind kind = Kind::alive;
  std::uint64_t job = 0;
  AssetResult result;
  std::string text;
  Error::Kind error_kind = Error::Kind::system;
  std::optional<int> gpu;
};

// How many assets one render worker parses and compiles at once.
inline int parsers_of(const DatasetRequest& request) {
  return request.parsers.value_or(std::clamp(request.device.threads.value_or(cpu_threads()) / 2, 1, 8));
}

}  // namespace warpath::dataset
