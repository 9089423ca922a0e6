// Progress on standard error: one line, redrawn, on a terminal; elsewhere a plain line now and then.
#pragma once

#include <warpath/render.h>

namespace warpath::cli {

class ProgressBar {
 public:
  explicit ProgressBar(bool quiet);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();  // wipes the line

  void show(const Progress& progress);

 private:
  bool quiet_;
  bool on_terminal_;
  bool drawn_ = false;
  double last_line_seconds_ = 0;
};

}  // namespace warpath::cli
