// Denoising, encoding and writing finished views on other threads, while the device traces the next ones.
#pragma once

#include <deque>
#include <future>

#include <warpath/denoise.h>
#include <warpath/outputs.h>
#include <warpath/request.h>

namespace warpath {

struct FinishedView {
  ImageOutputs outputs;
  ViewResult result;               // its image has channels if the files or the measurements need them
  std::optional<Picture> picture;  // if the device has made it
  std::optional<Denoiser> denoiser;
  bool measure = false;
};

// If it is destroyed early, it waits for the files in progress and reports none of them.
class ViewWriter {
 public:
  // `on_written` is called in the order of add(), on the thread that calls add() or finish().
  ViewWriter(int threads, std::function<void(ViewResult)> on_written);

  // Waits only while the threads are all busy, or the views in progress take too much memory. Throws what an earlier
  // view's writing threw.
  void add(FinishedView view);

  // Reports the views that are written by now, without waiting.
  void poll();

  // Waits for all.
  void finish();

 private:
  struct Pending {
    std::future<ViewResult> result;
    std::uint64_t bytes;
  };

  void report_oldest();

  std::size_t threads_;
  std::function<void(ViewResult)> on_written_;
  std::deque<Pending> pending_;
  std::uint64_t pending_bytes_ = 0;
};

}  // namespace warpath
