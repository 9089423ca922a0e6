// The options of `dataset`.
#pragma once

#include <warpath/dataset.h>

#include "host/cli/scene_options.h"

namespace warpath::cli {

// A preset fills in both, and the other options then change them.
struct DatasetArguments {
  DatasetRequest own;
  SceneArguments shared;  // what `render` has too
  std::optional<std::array<std::uint64_t, 2>> shard;
  std::string output;

  // Without its inputs.
  DatasetRequest request(const CLI::App& command) const;
};

void add_dataset_options(CLI::App& command, DatasetArguments& arguments);

}  // namespace warpath::cli
