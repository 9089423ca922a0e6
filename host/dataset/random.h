// What an asset draws at random. It depends only on the run's seed and the asset's contents.
#pragma once

#include <cmath>
#include <random>

#include <warpath/dataset.h>

#include "host/dataset/sha256.h"

namespace warpath::dataset {

// It has 48 bits, so every reader of JSON keeps it exact.
inline std::uint64_t asset_seed(std::uint64_t run_seed, const std::string& hash) {
  return std::stoull(sha256(std::to_string(run_seed) + ' ' + hash).substr(0, 12), nullptr, 16);
}

// Each purpose has its own numbers, so that one option does not change what another draws.
enum class Draw : std::uint64_t { direction, radius, fov, sky, light };

class Random {
 public:
  Random(std::uint64_t seed, Draw purpose) : engine_(seed | static_cast<std::uint64_t>(purpose) << 48) {}

  // Unlike the standard distributions, this gives the same numbers with every library.
  double uniform(const Interval& interval = {0, 1}) {
    return std::lerp(interval[0], interval[1], static_cast<double>(engine_() >> 11) * 0x1p-53);
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace warpath::dataset
