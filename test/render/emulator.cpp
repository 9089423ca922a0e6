#include "test/render/emulator.h"

#include <algorithm>
#include <list>
#include <numeric>
#include <random>

#include <boost/context/fiber.hpp>
#include <fmt/format.h>

namespace warpath::test {

using boost::context::fiber;

struct Lane {
  std::source_location place;
  bool is_ballot = false;
  std::uint32_t word = 0;  // the lane's own, and then the warp's answer
  std::uint32_t votes = 0;
  fiber scheduler;
  fiber own;  // empty once the lane has returned

  std::uint32_t meet(bool ballot, std::uint32_t given, std::source_location where) {
    std::tie(is_ballot, word, place) = std::tuple(ballot, given, where);
    scheduler = std::move(scheduler).resume();
    ++votes;
    return word;
  }
};

std::uint32_t EmulatedWarp::ballot(bool vote, std::source_location place) {
  return state_.meet(true, vote ? 1 : 0, place);
}
std::uint32_t EmulatedWarp::from_first_lane(std::uint32_t word, std::source_location place) {
  return state_.meet(false, word, place);
}
std::uint32_t EmulatedWarp::clock() const { return state_.votes; }

namespace {

using Lanes = std::array<Lane, EmulatedWarp::width>;

std::string place_of(const Lane& lane) {
  return lane.own ? fmt::format("{}:{}:{}", lane.place.file_name(), lane.place.line(), lane.place.column()) : "the end";
}

bool at_one_place(const Lane& a, const Lane& b) {
  if (!a.own || !b.own) return !a.own && !b.own;
  return a.place.line() == b.place.line() && a.place.column() == b.place.column() &&
         a.place.file_name() == b.place.file_name();
}

// Runs the warp up to its next vote, and answers that. Returns false if it has ended.
bool advance(Lanes& lanes, std::mt19937_64& random) {
  std::array<int, EmulatedWarp::width> order{};
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, random);
  for (const int index : order) lanes[index].own = std::move(lanes[index].own).resume();

  std::uint32_t ballot = 0;
  for (int index = 0; index < EmulatedWarp::width; ++index) {
    if (!at_one_place(lanes[0], lanes[index])) {
      throw EmulationFault(
          fmt::format("lane 0 is at {}, and lane {} at {}", place_of(lanes[0]), index, place_of(lanes[index])));
    }
    ballot |= lanes[index].word << index;
  }
  const std::uint32_t answer = lanes[0].is_ballot ? ballot : lanes[0].word;
  for (Lane& lane : lanes) lane.word = answer;
  return static_cast<bool>(lanes[0].own);
}

}  // namespace

void emulate(const Emulation& emulation, const std::function<void(EmulatedWarp&)>& kernel) {
  std::vector<Lanes> warps(emulation.warps);
  std::vector<Lanes*> running;
  for (Lanes& lanes : warps) {
    running.push_back(&lanes);
    for (int index = 0; index < EmulatedWarp::width; ++index) {
      lanes[index].own = fiber([&kernel, &lane = lanes[index], index](fiber&& scheduler) {
        lane.scheduler = std::move(scheduler);
        EmulatedWarp warp(lane, index);
        kernel(warp);
        return std::move(lane.scheduler);
      });
    }
  }
  std::mt19937_64 random(emulation.seed);
  for (std::uint64_t votes = 0; !running.empty(); ++votes) {
    if (votes == emulation.most_votes) throw EmulationFault(fmt::format("no end after {} votes", votes));
    const auto chosen = running.begin() + static_cast<std::ptrdiff_t>(random() % running.size());
    if (!advance(**chosen, random)) running.erase(chosen);
  }
}

}  // namespace warpath::test
