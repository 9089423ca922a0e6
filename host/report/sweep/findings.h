// What the forms of the report share.
#pragma once

#include <warpath/sweep.h>

namespace warpath::tune {

// The point at the calculator's block size, if it was measured.
const SweepPoint* calculator_point(const Sweep& sweep);

// By what share `point` is slower than `best`.
double shortfall(const SweepPoint& point, const SweepPoint& best);

struct ClockRange {
  int lowest_sm = 0, highest_sm = 0, lowest_memory = 0, highest_memory = 0;  // in megahertz
  std::set<std::string> throttling;
};

std::optional<ClockRange> clock_range(const Sweep& sweep);

// Points that have timings, the fastest first. Of the settings, only those that differ among them are columns.
struct Table {
  std::vector<std::string> heads;
  std::vector<std::vector<std::string>> rows;
  std::vector<const SweepPoint*> points;  // of the rows
};

Table tabulate(const Sweep& sweep);

// A line for each point that cannot launch or gave other pixels.
std::vector<std::string> refusals_of(const Sweep& sweep);

// With three figures at least.
std::string rate_text(double rate);

// As text of HTML or SVG, or of an attribute.
std::string escape_markup(const std::string& text);

}  // namespace warpath::tune
