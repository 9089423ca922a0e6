#include "test/render/emulator.h"

#include <algorithm>
#include <random>

#include <boost/context/fiber.hpp>
#include <boost/context/pooled_fixedsize_stack.hpp>
#include <fmt/format.h>

namespace warpath::test {

using boost::context::fiber;

enum class Operation { ballot, shuffle, grid, atomic };

struct Lane {
  std::source_location place;
  Operation operation = Operation::ballot;
  std::uint32_t word = 0;
  int source = 0;  // of a shuffle
  std::uint32_t answer = 0;
  std::uint32_t votes = 0;
  std::uint32_t atomics = 0;
  bool at_vote = false;  // it waits there for the other lanes
  fiber scheduler;
  fiber own;  // empty once the lane has returned

  std::uint32_t wait_at(Operation kind, std::uint32_t given, int from, std::source_location where) {
    std::tie(operation, word, source, place) = std::tuple(kind, given, from, where);
    at_vote = kind != Operation::atomic;
    scheduler = std::move(scheduler).resume();
    ++(kind == Operation::atomic ? atomics : votes);
    return answer;
  }
};

std::uint32_t EmulatedWarp::ballot(bool vote, std::source_location where) {
  return state_.wait_at(Operation::ballot, vote ? 1 : 0, 0, where);
}

std::uint32_t EmulatedWarp::shuffle(std::uint32_t word, int lane, std::source_location where) {
  return state_.wait_at(Operation::shuffle, word, lane, where);
}

void EmulatedWarp::sync_grid(std::source_location where) { state_.wait_at(Operation::grid, 0, 0, where); }
void EmulatedWarp::switch_lanes() { state_.wait_at(Operation::atomic, 0, 0, {}); }
std::uint32_t EmulatedWarp::atomic_operations() const { return state_.atomics; }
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

enum class Progress { at_atomic, voted, ended };

// Runs each lane that is not at a vote up to its next vote or atomic operation. Once all are at a vote, answers it.
Progress advance(Lanes& lanes, std::mt19937_64& random) {
  // An odd stride visits every lane once.
  const std::uint64_t bits = random();
  const std::uint64_t stride = bits >> 32 | 1U;
  bool at_atomic = false;
  for (std::uint64_t turn = 0; turn < lanes.size(); ++turn) {
    Lane& lane = lanes[(bits + turn * stride) % lanes.size()];
    if (!lane.own || lane.at_vote) continue;
    lane.own = std::move(lane.own).resume();
    at_atomic = at_atomic || (lane.own && !lane.at_vote);
  }
  if (at_atomic) return Progress::at_atomic;

  std::uint32_t ballot = 0;
  for (int index = 0; index < EmulatedWarp::width; ++index) {
    if (!at_one_place(lanes[0], lanes[index])) {
      throw EmulationFault(
          fmt::format("lane 0 is at {}, and lane {} at {}", place_of(lanes[0]), index, place_of(lanes[index])));
    }
    ballot |= lanes[index].word << index;
  }
  for (Lane& lane : lanes) {
    lane.answer = lane.operation == Operation::ballot ? ballot : lanes.at(lane.source).word;
    lane.at_vote = false;
  }
  return lanes[0].own ? Progress::voted : Progress::ended;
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
    const WarpPosition position{emulation.block.index * count + in_block, emulation.block.count * count,
                                emulation.block.index, in_block, count};
    running.push_back(&lanes);
    for (int index = 0; index < EmulatedWarp::width; ++index) {
      lanes[index].own = fiber(std::allocator_arg, stacks,
                               [&kernel, &emulation, &lane = lanes[index], index, position](fiber&& scheduler) {
                                 lane.scheduler = std::move(scheduler);
                                 EmulatedWarp warp(lane, index, position, emulation.shared_memory);
                                 kernel(warp);
                                 return std::move(lane.scheduler);
                               });
    }
  }
  std::vector<Lanes*> waiting;
  std::mt19937_64 random(emulation.seed);
  for (std::uint64_t votes = 0; !running.empty();) {
    if (votes == emulation.max_votes) throw EmulationFault(fmt::format("no end after {} votes", votes));
    if (emulation.uneven && random() % 64 == 0) std::ranges::shuffle(running, random);
    std::size_t turn = random() % running.size();
    for (int draw = 0; emulation.uneven && draw < 6; ++draw) turn = std::min(turn, random() % running.size());
    const auto chosen = running.begin() + static_cast<std::ptrdiff_t>(turn);
    const Progress progress = advance(**chosen, random);
    if (progress == Progress::at_atomic) continue;
    ++votes;
    const bool waits = progress == Progress::voted && (*chosen)->front().operation == Operation::grid;
    if (waits) waiting.push_back(*chosen);
    if (waits || progress == Progress::ended) running.erase(chosen);
    if (waiting.size() == warps.size()) running.swap(waiting);
  }
  if (!waiting.empty())
    throw EmulationFault(fmt::format("a warp has ended while others wait at {}", place_of(waiting[0]->front())));
}

}  // namespace warpath::test
