#include "host/cli/progress_bar.h"

#include <cmath>
#include <cstdio>

#include <fmt/format.h>
#include <unistd.h>

namespace warpath::cli {
namespace {

constexpr int bar_width = 30;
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

}  // namespace

ProgressBar::ProgressBar(bool quiet) : quiet_(quiet), on_terminal_(isatty(STDERR_FILENO) != 0) {}

ProgressBar::~ProgressBar() {
  if (drawn_) std::fputs("\r\033[K", stderr);
}

void ProgressBar::show(const Progress& progress) {
  if (quiet_ || progress.samples == 0) return;
  // Not fmt::print, which throws: a terminal that has gone away must not end the render.
  if (on_terminal_) {
    const std::string filled(static_cast<std::size_t>(progress.fraction.value_or(0) * bar_width), '#');
    std::fputs(fmt::format("\r[{:<{}}] {}\033[K", filled, bar_width, figures_of(progress)).c_str(), stderr);
    drawn_ = true;
  } else if (progress.seconds >= last_line_seconds_ + seconds_between_lines) {
    std::fputs((figures_of(progress) + "\n").c_str(), stderr);
    last_line_seconds_ = progress.seconds;
  }
}

}  // namespace warpath::cli
