// Several layouts and forms on one device, timed against each other on the same rays.
#pragma once

#include <span>
#include <vector>

#include <warpath/bench.h>

#include "host/backend/device.h"
#include "host/tune/bench/tracer.h"

namespace warpath {

// The device must outlive it.
class TraversalBenchmark {
 public:
  TraversalBenchmark(Device& device, bool exact) : device_(device), exact_(exact) {}

  // Adds each form that the device can run on this tree, which must outlive the benchmark.
  void add_tree(TreeLayout layout, const bvh::Tree& tree);

  // `rays` is not empty.
  BenchRays run(RayKind kind, std::span<const RayRecord> rays, int repeats);

 private:
  struct Candidate {
    TreeLayout layout;
    TraversalForm form;
    bvh::View tree;
    BenchTracer timed, counting;
  };

  template <typename Value>
  const Value* upload(std::span<const Value> values);

  double launch(const Candidate& candidate, const BenchTracer& tracer, TraceLaunch work);

  // Fills in everything but the speed. Leaves the candidate's hits in `hits`.
  BenchResult count_and_check(const Candidate& candidate, const TraceLaunch& work, std::span<HitRecord> hits);

  Device& device_;
  bool exact_;
  std::vector<Allocation> trees_;
  std::vector<Candidate> candidates_;
};

// Fills in the speed and its noise from the times of several launches.
void summarize(std::vector<double> seconds, std::uint64_t rays, BenchResult& result);

std::string checksum_of(std::span<const HitRecord> hits);

}  // namespace warpath
