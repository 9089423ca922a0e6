// Estimates a time and its error from a few trials. Errors are relative to the time.
#pragma once

#include <span>

#include <warpath/sweep.h>

namespace warpath::tune {

// The standard deviation of one trial, over all points. It comes from the median step between a point's successive
// trials, so that neither outliers nor drift inflate it.
double pooled_deviation(std::span<const SweepPoint> points);

struct Estimate {
  double seconds = 0;
  double noise = 0;  // the standard error
};

// The mean, without trials that something else interrupted. Two or three trials say little about their own spread,
// so the pooled one counts as several more.
Estimate estimate(std::vector<double> seconds, double pooled);

// By what share `point` is faster than `other`, and the standard error of that.
double lead_of(const SweepPoint& point, const SweepPoint& other);
double noise_between(const SweepPoint& point, const SweepPoint& other);

}  // namespace warpath::tune
