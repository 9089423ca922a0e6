#include "host/cli/progress_bar.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <utility>

#include <fmt/format.h>
#include <unistd.h>

namespace warpath::cli {
namespace {

constexpr int longest_bar = 30;
constexpr int line_width = 79;  // a line that wraps cannot be drawn over
constexpr double seconds_between_lines = 10;

std::string clock_time(double seconds) {
  const auto whole = std::llround(seconds);
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

std::string figures_of(const Progress& progress) {
  const std::string speed = fmt::format("{:.1f} Mrays/s", static_cast<double>(progress.rays) / progress.seconds / 1e6);
  const double fraction = progress.fraction.value_or(0);
  if (fraction <= 0) return fmt::format("{} so far, {}", clock_time(progress.seconds), speed);
  return fmt::format("{:3.0f}%, {} left, {}", 100 * fraction, clock_time(progress.seconds * (1 - fraction) / fraction),
                     speed);
}

// Skipped assets took no time, so they do not count in the rate.
std::string figures_of(const DatasetProgress& progress) {
  const std::uint64_t done = progress.rendered + progress.failed;
  std::string counts = fmt::format("{}/{}, {} failed", done + progress.skipped, progress.assets, progress.failed);
  if (done == 0) return counts;
  const double rate = static_cast<double>(done) / progress.seconds;
  return fmt::format("{}, {:.0f} assets/h, {} left", counts, 3600 * rate,
                     clock_time(static_cast<double>(progress.assets - progress.skipped - done) / rate));
}

}  // namespace

ProgressBar::ProgressBar(bool quiet) : quiet_(quiet), on_terminal_(isatty(STDERR_FILENO) != 0) {}

void ProgressBar::wipe() {
  if (std::exchange(drawn_, false)) std::fputs("\r\033[K", stderr);
}

void ProgressBar::show(const Progress& progress) {
  if (progress.samples > 0) draw(progress.fraction.value_or(0), progress.seconds, figures_of(progress));
}

void ProgressBar::show(const DatasetProgress& progress) {
  const auto settled = static_cast<double>(progress.skipped + progress.rendered + progress.failed);
  if (progress.assets > 0) draw(settled / static_cast<double>(progress.assets), progress.seconds, figures_of(progress));
}

void ProgressBar::draw(double fraction, double seconds, const std::string& figures) {
  if (quiet_) return;
  if (on_terminal_ && drawn_ && figures == shown_) return;
  shown_ = figures;
  // Not fmt::print, which throws: a terminal that has gone away must not end the render.
  if (on_terminal_) {
    const int bar_width = std::clamp(line_width - 3 - static_cast<int>(figures.size()), 1, longest_bar);
    const std::string filled(static_cast<std::size_t>(fraction * bar_width), '#');
    std::fputs(fmt::format("\r[{:<{}}] {}\033[K", filled, bar_width, figures).c_str(), stderr);
    drawn_ = true;
  } else if (seconds >= last_line_seconds_ + seconds_between_lines) {
    std::fputs((figures + "\n").c_str(), stderr);
    last_line_seconds_ = seconds;
  }
}

}  // namespace warpath::cli
