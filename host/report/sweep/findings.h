// What a sweep's text, HTML, SVG, JSON and CSV reports share.
#pragma once

#include <warpath/sweep.h>

namespace warpath::tune {

// The point at the calculator's block size, if it was measured.
const SweepPoint* calculator_point(const Sweep& sweep);

// How much slower `point` is than `best`, as a fraction of the latter's rate.
double shortfall(const SweepPoint& point, const SweepPoint& best);

struct ClockRange {
  int lowest_sm = 0, highest_sm = 0, lowest_memory = 0, highest_memory = 0;  // in megahertz
  std::set<std::string> throttling;
};

std::optional<ClockRange> clock_range(const Sweep& sweep);

// The timed points, fastest first. A tuning option gets a column only if it differs among them.
struct Table {
  std::vector<std::string> heads;
  std::vector<std::vector<std::string>> rows;
  std::vector<const SweepPoint*> points;  // of the rows
};

Table tabulate(const Sweep& sweep);

// A line for each point that cannot launch or gave other pixels.
std::vector<std::string> refusals_of(const Sweep& sweep);

// With at least three significant digits.
std::string rate_text(double rate);

}  // namespace warpath::tune
