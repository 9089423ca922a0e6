#include "test/render/emulator.h"

#include <algorithm>
#include <numeric>
#include <random>

#include <boost/context/fiber.hpp>
#include <boost/context/pooled_fixedsize_stack.hpp>
#include <fmt/format.h>

namespace warpath::test {

using boost::context::fiber;

enum class Meeting { ballot, shuffle, grid };

struct Lane {
  std::source_location place;
  Meeting meeting = Meeting::ballot;
  std::uint32_t word = 0;
  int source = 0;  // of a shuffle
  std::uint32_t answer = 0;
  std::uint32_t votes = 0;
  fiber scheduler;
  fiber own;  // empty once the lane has returned

  std::uint32_t meet(Meeting kind, std::uint32_t given, int from, std::source_location where) {
    std::tie(meeting, word, source, place) = std::tuple(kind, given, from, where);
    scheduler = std::move(scheduler).resume();
    ++votes;
    return answer;
  }
};

std::uint32_t EmulatedWarp::ballot(bool vote, std::source_location where) {
  return state_.meet(Meeting::ballot, vote ? 1 : 0, 0, where);
}

std::uint32_t EmulatedWarp::shuffle(std::uint32_t word, int lane, std::source_location where) {
  return state_.meet(Meeting::shuffle, word, lane, where);
}

void EmulatedWarp::sync_grid(std::source_location where) { state_.meet(Meeting::grid, 0, 0, where); }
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
  for (Lane& lane : lanes) lane.answer = lane.meeting == Meeting::ballot ? ballot : lanes.at(lane.source).word;
  return static_cast<bool>(lanes[0].own);
}

}  // namespace

void emulate(const Emulation& emulation, const std::function<void(EmulatedWarp&)>& kernel) {
  // Fresh stacks for each fiber would take most of a short emulation.
  static boost::context::pooled_fixedsize_stack stacks;
  std::vector<Lanes> warps(emulation.warps);
  std::vector<Lanes*> running;
  for (Lanes& lanes : warps) {
    const auto count = static_cast<std::uint32_t>(emulation.warps);
    const auto in_block = static_cast<std::uint32_t>(running.size());
    const WarpPosition place{emulation.block.index * count + in_block, emulation.block.count * count,
                             emulation.block.index, in_block, count};
    running.push_back(&lanes);
    for (int index = 0; index < EmulatedWarp::width; ++index) {
      lanes[index].own = fiber(std::allocator_arg, stacks,
                               [&kernel, &emulation, &lane = lanes[index], index, place](fiber&& scheduler) {
                                 lane.scheduler = std::move(scheduler);
                                 EmulatedWarp warp(lane, index, place, emulation.shared_memory);
                                 kernel(warp);
                                 return std::move(lane.scheduler);
                               });
    }
  }
  std::vector<Lanes*> waiting;
  std::mt19937_64 random(emulation.seed);
  for (std::uint64_t votes = 0; !running.empty(); ++votes) {
    if (votes == emulation.most_votes) throw EmulationFault(fmt::format("no end after {} votes", votes));
    if (emulation.uneven && random() % 64 == 0) std::ranges::shuffle(running, random);
    std::size_t turn = random() % running.size();
    for (int draw = 0; emulation.uneven && draw < 6; ++draw) turn = std::min(turn, random() % running.size());
    const auto chosen = running.begin() + static_cast<std::ptrdiff_t>(turn);
    const bool goes_on = advance(**chosen, random);
    const bool waits = goes_on && (*chosen)->front().meeting == Meeting::grid;
    if (waits) waiting.push_back(*chosen);
    if (waits || !goes_on) running.erase(chosen);
    if (waiting.size() == warps.size()) running.swap(waiting);
  }
  if (!waiting.empty())
    throw EmulationFault(fmt::format("a warp has ended while others wait at {}", place_of(waiting[0]->front())));
}

}  // namespace warpath::test
