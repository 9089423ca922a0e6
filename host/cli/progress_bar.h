// Progress on standard error: one line, redrawn, on a terminal; elsewhere a plain line now and then.
#pragma once

#include <warpath/dataset.h>
#include <warpath/plan.h>

namespace warpath::cli {

class ProgressBar {
 public:
  explicit ProgressBar(bool quiet);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { wipe(); }

  void show(const Progress& progress);
  void show(const DatasetProgress& progress);

  // So that a message starts on a clean line.
  void wipe();

 private:
  void draw(double fraction, double seconds, const std::string& figures);

  bool quiet_;
  bool on_terminal_;
  bool drawn_ = false;
  std::string shown_;
  double last_line_seconds_ = 0;
};

}  // namespace warpath::cli
