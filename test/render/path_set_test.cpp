// The exchange scheduler's lock-free set, with lanes switched at every atomic operation.
#include "megakernel/schedule/exchange/path_set.h"

#include <algorithm>
#include <vector>

#include <catch2/catch_test_macros.hpp>

#include "test/render/emulator.h"

namespace warpath::test {

TEST_CASE("Lanes lose claims to each other, and still each path gets exactly one owner") {
  constexpr std::uint32_t depth = 2;
  int lost_claims = 0;
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    PathSet<EmulatedWarp::width> set{};
    std::vector<int> owners(std::size_t{depth} * EmulatedWarp::width);
    emulate({.warps = 4, .seed = seed}, [&](EmulatedWarp& warp) {
      if (warp.position().in_block == 0) set.reset(warp, depth);
      warp.sync_block();
      while (set.occupied_columns(warp) != 0) {
        const std::uint32_t before = warp.atomic_operations();
        std::uint32_t path = no_path;
        set.take(warp, path, 1);
        // The second operation is the claim, which a lane makes only after it has seen a path.
        if (path == no_path && warp.atomic_operations() == before + 2) ++lost_claims;
        if (path != no_path) ++owners.at(path);
      }
    });
    CHECK(std::ranges::all_of(owners, [](int count) { return count == 1; }));
  }
  CHECK(lost_claims > 0);
}

TEST_CASE("The emulator catches a lane that trusts its load instead of its claim") {
  std::uint32_t word = 1;
  int believers = 0;
  int winners = 0;
  emulate({}, [&](EmulatedWarp& warp) {
    if (load_relaxed(warp, &word) == 0) return;
    ++believers;
    if (acquire_bits(warp, &word, 1) != 0) ++winners;
  });
  CHECK(believers > 1);
  CHECK(winners == 1);
}

}  // namespace warpath::test
