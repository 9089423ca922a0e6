#include "host/dataset/workers/render_worker.h"

#include <atomic>
#include <future>
#include <latch>
#include <mutex>
#include <thread>

#include <fmt/format.h>
#include <malloc.h>
#include <tbb/concurrent_queue.h>

#include "host/dataset/light_sampler.h"
#include "host/dataset/output/asset_draft.h"
#include "host/dataset/output/output_folder.h"
#include "host/dataset/random.h"
#include "host/dataset/workers/kernel_worker.h"
#include "host/dataset/workers/messages.h"
#include "host/dataset/workers/parser.h"
#include "host/dataset/workers/process.h"
#include "host/render/memory_budget.h"
#include "host/render/scene_state.h"

namespace warpath::dataset {
namespace {

// Of the views that share launches. A GPU needs enough to stay full, and they bound what waits to be encoded.
constexpr std::uint64_t gpu_batch_pixels = std::uint64_t{1} << 21;
constexpr std::uint64_t cpu_batch_pixels = std::uint64_t{1} << 17;

// Left to itself, glibc gives each thread an arena, and keeps ever larger freed blocks there. Textures of many sizes
// then leave every arena with memory that only its own thread can use.
void limit_retained_memory() {
  constexpr int largest_kept_bytes = 256 << 10;
  mallopt(M_MMAP_THRESHOLD, largest_kept_bytes);
  mallopt(M_TRIM_THRESHOLD, largest_kept_bytes);
  mallopt(M_ARENA_MAX, 2);
}

// An asset from its parsing until its last file is written.
struct Work {
  std::uint64_t job = 0;
  std::optional<DeviceScene> scene;
  AssetDraft draft;
  std::atomic<std::size_t> unwritten = 1;  // views, and one more until the last is traced
};

class RenderWorker {
 public:
  RenderWorker(Channel& channel, const std::function<Context(const DeviceChoice&)>& open)
      : channel_(channel),
        request_(channel.receive<DatasetRequest>()),
        threads_(request_.device.threads.value_or(cpu_threads())),
        context_(open(request_.device)),
        views_(request_),
        lights_(request_) {
    compile_kernels_in_workers(*kernel_compiler_, request_.program);
    compiled_.set_capacity(1);
    unwritten_.set_capacity(std::max(2 * threads_, 16));
  }

  // The threads end with the process.
  [[noreturn]] void run() {
    repeat(1, [this] { jobs_.push(channel_.receive<Job>()); });
    repeat(parsers_of(request_), [this] { prepare(take(jobs_)); });
    repeat(threads_, [this] { take(unwritten_)(); });
    stop_on_failure([this] {
      device_name_ = context_.device_name();
      if (request_.denoise) denoiser_.emplace(threads_);
    });
    send({.kind = Report::Kind::ready, .text = context_.fallback_reason(), .gpu = context_.gpu()});
    device_is_open_.count_down();
    while (true) stop_on_failure([this] { render(take(compiled_)); });
  }

 private:
  template <typename Item>
  static Item take(tbb::concurrent_bounded_queue<Item>& queue) {
    Item item;
    queue.pop(item);
    return item;
  }

  void repeat(int threads, const std::function<void()>& step) {
    for (int thread = 0; thread < threads; ++thread) {
      std::thread([this, step] {
        while (true) stop_on_failure(step);
      }).detach();
    }
  }

  void stop_on_failure(const std::function<void()>& step) {
    try {
      return step();
    } catch (const WriteFailure& failure) {
      send({.kind = Report::Kind::cannot_write, .text = failure.what()});
    } catch (const Error& error) {
      send({.kind = Report::Kind::fault, .text = error.what(), .error_kind = error.kind()});
    } catch (const std::bad_alloc&) {
      send({.kind = Report::Kind::fault, .text = "the machine ran out of memory"});
    } catch (const std::exception& failure) {
      send({.kind = Report::Kind::fault, .text = failure.what()});
    }
    std::_Exit(3);
  }

  void send(const Report& report) {
    const std::scoped_lock lock(sending_);
    try {
      channel_.send(report);
    } catch (const ChannelClosed&) {
      std::_Exit(0);
    }
  }

  void prepare(const Job& job) {
    const Stopwatch stopwatch;
    send({});
    AssetResult result = identify(job.asset);
    ParsedAsset parsed = parse_in_worker(job.asset, request_, threads_);
    send({});
    result.sha256 = parsed.sha256;
    result.hash = parsed.hash;
    result.seed = asset_seed(request_.settings.seed, parsed.hash);
    result.bounds = parsed.bounds;
    result.warnings = parsed.scene.warnings;
    std::optional<DeviceScene> scene;
    std::vector<View> views;
    InstanceBoxes boxes;
    try {
      if (!parsed.error.empty()) throw Error(parsed.error);
      if (std::optional<AssetResult> found = find_finished(request_, job.asset, result))
        return send({.kind = Report::Kind::settled, .job = job.number, .result = std::move(*found)});
      views = views_.views(result.seed, parsed.scene.animation);
      if (request_.boxes) boxes = {parsed.scene, views, request_.z_up_world};
      std::ranges::copy(lights_.lights(result.seed), std::back_inserter(parsed.scene.lights));
      const Lighting sky = lights_.sky(result);
      // Once its devices are open, a Context is only read in making a scene, so any thread may do that.
      device_is_open_.wait();
      scene.emplace(context_, std::move(parsed.scene), sky);
    } catch (const Error& error) {
      result = {.asset = result.asset, .source = result.source, .error = error.what(), .id = result.id};
      if (parsed.error.empty()) result.error = fmt::format("{}: {}", result.asset, result.error);
      result.seconds = stopwatch.seconds();
      return send({.kind = Report::Kind::settled, .job = job.number, .result = result});
    }
    result.triangles = scene->triangles();
    result.device = device_name_;
    result.seconds = stopwatch.seconds();
    const std::shared_ptr<Work> work(new Work{
        job.number, std::move(scene), AssetDraft(request_, job.draft, result, std::move(views), std::move(boxes))});
    work->draft.write_geometry(parsed.normalization, std::exchange(parsed.mesh, {}));
    compiled_.push(work);
  }

  std::vector<Settings> next_batch(const DeviceScene& scene, std::span<const View> views) const {
    const Settings first = film_settings(request_, views[0].settings);
    const std::uint64_t pixels = std::uint64_t{views[0].intrinsics.width} * views[0].intrinsics.height;
    const auto with_ample_memory = [&] {
      return views_with_ample_memory(context_.state().first_device(), scene.state().compiled, first);
    };
    std::uint64_t most = std::max<std::uint64_t>((context_.gpu() ? gpu_batch_pixels : cpu_batch_pixels) / pixels, 1);
    if (with_ample_memory() < most) {
      finish_download();  // which frees the last batch's arrays
      most = std::min(most, with_ample_memory());
    }
    std::vector<Settings> batch{first};
    for (const View& view : views.subspan(1)) {
      if (batch.size() >= most || !Film::can_share(views[0].settings, view.settings)) break;
      batch.push_back(film_settings(request_, view.settings));
    }
    return batch;
  }

  // An error of the system may have left the device unusable, so it ends the process.
  void render(const std::shared_ptr<Work>& work) {
    Plan plan{.samples = request_.samples, .tuning = request_.tuning, .progressive = false};
    plan.on_progress = [this](const Progress&) { send({}); };
    const std::span<const View> views = work->draft.views();
    try {
      for (std::size_t first = 0; first < views.size();) {
        const Stopwatch stopwatch;
        Film film(context_, next_batch(*work->scene, views.subspan(first)));
        const Rendering rendering = context_.render(*work->scene, film, plan);
        DevelopedViews batch = develop(film, request_);
        work->draft.add_rendering(rendering, stopwatch.seconds());
        download_later(work, std::exchange(first, first + film.views()), std::move(batch));
      }
    } catch (const Error& error) {
      if (error.kind() == Error::Kind::system) throw;
      work->draft.fail(error.what());
    }
    work->scene.reset();
    count_written(*work);
  }

  void finish_download() const {
    if (downloading_.valid()) downloading_.wait();
  }

  // One batch is downloaded while the next is traced.
  void download_later(const std::shared_ptr<Work>& work, std::size_t first_view, DevelopedViews batch) {
    finish_download();
    work->unwritten += batch.views.size();
    downloading_ = std::async(std::launch::async, [this, work, view = first_view, batch = std::move(batch)]() mutable {
      stop_on_failure([&] {
        const Stopwatch stopwatch;
        std::vector<ViewPixels> views = download(std::move(batch));
        work->draft.add_seconds(stopwatch.seconds());
        for (ViewPixels& pixels : views) write_later(work, view++, std::move(pixels));
      });
    });
  }

  void write_later(const std::shared_ptr<Work>& work, std::size_t view, ViewPixels pixels) {
    unwritten_.push([this, work, view, pixels = std::move(pixels)]() mutable {
      work->draft.write_view(view, std::move(pixels), denoiser_);
      count_written(*work);
    });
  }

  void count_written(Work& work) {
    if (--work.unwritten > 0) return send({});
    send({.kind = Report::Kind::settled, .job = work.job, .result = work.draft.result()});
  }

  Channel& channel_;
  std::mutex sending_;
  const DatasetRequest request_;
  int threads_;
  std::shared_ptr<KernelCompiler> kernel_compiler_ = KernelCompiler::shared();
  Context context_;
  ViewSampler views_;
  LightSampler lights_;
  std::string device_name_;
  std::optional<Denoiser> denoiser_;
  std::latch device_is_open_{1};
  std::future<void> downloading_;

  tbb::concurrent_bounded_queue<Job> jobs_;  // the run sends only a few at a time
  tbb::concurrent_bounded_queue<std::shared_ptr<Work>> compiled_;
  tbb::concurrent_bounded_queue<std::function<void()>> unwritten_;
};

}  // namespace

void run_worker(std::span<char* const> arguments, const std::function<Context(const DeviceChoice&)>& open) {
  const std::optional<Role> role = become_worker(arguments);
  if (!role) return;
  Channel channel(worker_socket);
  try {
    if (role == Role::render) {
      limit_retained_memory();
      RenderWorker(channel, open).run();
    }
    role == Role::parse ? serve_parser(channel) : serve_kernel(channel);
  } catch (const ChannelClosed&) {
    std::_Exit(3);
  } catch (const std::exception& failure) {
    fmt::print(stderr, "error: {}\n", failure.what());
    std::_Exit(3);
  }
  std::_Exit(0);
}

}  // namespace warpath::dataset

void warpath::run_dataset_worker(std::span<char* const> arguments) {
  dataset::run_worker(arguments, [](const DeviceChoice& choice) { return Context(choice); });
}
