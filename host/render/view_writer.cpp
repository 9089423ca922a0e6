#include "host/render/view_writer.h"

#include "host/system/stopwatch.h"

namespace warpath {
namespace {

// A larger view is written before the next one is traced.
constexpr std::uint64_t max_pending_bytes = std::uint64_t{1} << 30;

std::uint64_t bytes_of(const FinishedView& view) {
  const Image& image = view.result.rendering.image;
  std::uint64_t bytes = view.picture ? view.picture->texels.size() : 0;
  for (const Channel& channel : image.channels)
    bytes += std::span(channel.values).size_bytes() + std::span(channel.ids).size_bytes();
  return bytes + (image.sums ? std::span(image.sums->words).size_bytes() : 0);
}

ViewResult write_view(FinishedView view) {
  const Stopwatch stopwatch;
  ViewResult& result = view.result;
  Image& image = result.rendering.image;
  try {
    if (view.denoiser) view.denoiser->add_layer(image);
  } catch (const std::exception&) {
    view.outputs.write(image);  // the render must not be lost with the denoiser
    throw;
  }
  result.exposure = view.outputs.write(image, std::move(view.picture));
  result.outputs = view.outputs.files();
  result.write_seconds = stopwatch.seconds();
  if (view.measure) {
    result.mean_radiance = mean_radiance(image);
    result.pixel_hash = pixel_hash(image);
  }
  image.channels.clear();
  image.sums.reset();
  return std::move(result);
}

}  // namespace

ViewWriter::ViewWriter(int threads, std::function<void(ViewResult)> on_written)
    : threads_(static_cast<std::size_t>(threads)), on_written_(std::move(on_written)) {}

void ViewWriter::add(FinishedView view) {
  const std::uint64_t bytes = bytes_of(view);
  pending_.push_back({std::async(std::launch::async, write_view, std::move(view)), bytes});
  pending_bytes_ += bytes;
  while (pending_.size() > threads_ || pending_bytes_ > max_pending_bytes) report_oldest();
}

void ViewWriter::poll() {
  while (!pending_.empty() && pending_.front().result.wait_for(std::chrono::seconds(0)) == std::future_status::ready)
    report_oldest();
}

void ViewWriter::finish() {
  while (!pending_.empty()) report_oldest();
}

void ViewWriter::report_oldest() {
  Pending oldest = std::move(pending_.front());
  pending_.pop_front();
  pending_bytes_ -= oldest.bytes;
  on_written_(oldest.result.get());
}

}  // namespace warpath
