#include <fmt/format.h>

#include <warpath/error.h>
#include <warpath/request.h>

#include "host/distribute/rank_consistency.h"
#include "host/image/display/exposure.h"
#include "host/render/check_outputs.h"
#include "host/render/checkpoint_scene.h"
#include "host/render/convergence_log.h"
#include "host/render/file_setup.h"
#include "host/render/film_state.h"
#include "host/render/frame_setup.h"
#include "host/render/motion/clip_exposure.h"
#include "host/render/motion/sequence.h"
#include "host/render/output_policy.h"
#include "host/render/render_scheduler.h"
#include "host/render/requested_tuning.h"
#include "host/render/scene_state.h"
#include "host/render/view_batches.h"
#include "host/render/view_writer.h"
#include "host/scene/staging/ray_grid.h"
#include "host/system/inputs.h"
#include "host/system/stopwatch.h"

namespace warpath {
namespace {

namespace fs = std::filesystem;

// Looking for culled back faces takes a pass over the triangles for each view.
constexpr std::size_t most_probed_views = 16;

class FileRender {
 public:
  FileRender(Context& context, const RenderRequest& request)
      : context_(context),
        request_(request),
        team_(context.state().team()),
        plan_(plan_of_each_view(request)),
        outputs_(request.outputs, request.display, request.output_options),
        result_{.is_tour = request.scene.tour.is_given()},
        writer_(context.state().threads, [this](ViewResult view) { report(std::move(view)); }) {
    // A resumed render of many views needs each view's sums, to tell whether that view has met its noise target.
    plan_.keep_sums |= resumes_sums() || (result_.is_tour && plan_.noise_target);
    plan_.resume = nullptr;
    plan_.on_doubling = nullptr;
    plan_.on_warning = [this](const std::string& text) { warn_beforehand(text); };
  }

  RenderResult run() {
    check_request();
    StagedScene staged = load();
    if (staged.scene.animation) duration_ = staged.scene.animation->clip.duration;
    DeviceScene scene(context_, std::move(staged.scene), std::exchange(staged.lighting, {}));
    result_.triangles = scene.triangles();
    if (!context_.fallback_reason().empty()) note("rendering on the CPU: " + context_.fallback_reason());
    const RequestedTuning tuning = requested_tuning(context_, scene, staged.settings, request_);
    if (!tuning.note.empty()) note(tuning.note);
    plan_.tuning = tuning.tuning;
    result_.profile = tuning.profile;
    if (request_.scene.tour.frames) keep_own_frames(staged.views);
    if (leads(team_) && !resumes_sums()) {
      if (const auto warning = overwrite_warning(checkpoints_of(staged.views), plan_)) warn_beforehand(*warning);
    }
    require_same_views(team_, staged.views.size());
    const bool is_of_clip = request_.scene.tour.frames || (duration_ && !result_.is_tour);
    if (is_of_clip && !staged.views.empty() && outputs_.has_png() && !outputs_.display().exposure)
      outputs_.fix_exposure(
          choose_clip_exposure(context_, scene, staged.settings, duration_.value_or(0), plan_.tuning));

    for (std::span<const TourView> left = staged.views; !left.empty() && !result_.cancelled;) {
      if (is_cancelled()) {
        result_.cancelled = true;
        writer_.finish();
        note(fmt::format("interrupted before view {}", left.front().number));
      } else {
        const std::size_t count = batch_size(scene, left);
        render_batch(scene, left.first(count));
        left = left.subspan(count);
      }
    }
    writer_.finish();
    result_.total_seconds = clock_.seconds();
    return std::move(result_);
  }

 private:
  ImageOutputs outputs_of(std::size_t view) const { return result_.is_tour ? outputs_.numbered(view) : outputs_; }

  std::vector<std::string> checkpoints_of(std::span<const TourView> views) const {
    std::vector<std::string> files;
    files.reserve(views.size());
    for (const TourView& view : views) files.push_back(outputs_of(view.number).checkpoint());
    return files;
  }

  bool resumes_sums() const { return reads_checkpoints(request_, outputs_); }

  void note(const std::string& text) {
    result_.notes.push_back(text);
    if (request_.on_note) request_.on_note(text);
  }

  void warn(const std::string& text) {
    if (std::ranges::count(result_.warnings, text) > 0) return;
    result_.warnings.push_back(text);
    if (request_.on_warning) request_.on_warning(text);
  }

  void warn_beforehand(const std::string& text) {
    if (request_.scene.strict) throw Error(text + " (a warning, which `SceneRequest::strict` makes an error)");
    warn(text);
  }

  void report(ViewResult view) {
    if (request_.scene.tour.turntable) outputs_.fix_exposure(view.exposure);  // so that the frames do not flicker
    result_.views.push_back(std::move(view));
    if (request_.on_view) request_.on_view(result_.views.back());
  }

  // Those of this shard, less those that a resumed sequence has finished.
  void keep_own_frames(std::vector<TourView>& views) {
    keep_frames_of_shard(request_.plan, views);
    if (views.empty()) note("no frame belongs to this shard");
    if (!request_.resume || resumes_sums()) return;
    if (const std::size_t kept = erase_written_frames(outputs_, team_, views); kept > 0)
      note(fmt::format("frames that exist are kept: {}", kept));
  }

  bool is_cancelled() const {
    const std::vector<std::string> answers = share(team_, plan_.cancelled && plan_.cancelled() ? "yes" : "");
    return std::ranges::count(answers, "yes") > 0;
  }

  std::vector<fs::path> inputs() const {
    return {request_.scene.file, request_.reference.value_or(""), request_.scene.staging.sky_file.value_or("")};
  }

  // Whatever can be refused before the scene is loaded.
  void check_request() {
    validate(plan_);
    check_outputs(request_, outputs_);
    if (!leads(team_)) return;
    // The numbers of listed cameras are known only once the scene is loaded.
    if (request_.scene.tour.cameras.empty()) outputs_of(0).require_writable(inputs());
    if (request_.denoise) denoiser_.emplace(context_.choice().threads);
  }

  StagedScene load() {
    SceneRequest scene = request_.scene;
    if (request_.denoise) scene.settings.layers.insert({Layer::albedo, Layer::normal});
    if (outputs_.options().backdrop) scene.settings.transparent = true;
    std::vector<fs::path> read = inputs();
    StagedScene staged = load_staged(scene, read);
    plan_.samples = samples_for(request_, staged);
    validate(plan_);
    if (resumes_sums() && !staged.scene.animation)
      adopt_checkpoint_sky(request_, checkpoints_of(staged.views), team_, staged);
    for (const std::string& text : staged.scene.warnings) warn(text);
    for (const std::string& text : staged.notes) note(text);
    const auto sees_backs = [&](const TourView& view) { return sees_culled_faces(staged.scene, view.settings); };
    culling_is_unseen_ = plan_.shards > 1 && !staged.scene.animation && staged.views.size() <= most_probed_views &&
                         std::ranges::none_of(staged.views, sees_backs);
    is_unlit_ = staged.is_unlit;
    if (is_unlit_) keep_unlit_colors();
    if (staged.views.size() > 1 && !scene.tour.turntable && !scene.tour.frames && outputs_.has_png() &&
        !outputs_.display().exposure)
      note("each camera's PNG gets its own automatic exposure; `Display::exposure` gives them all the same");
    for (const TourView& view : staged.views) {
      const Crop window = window_of(view.settings);
      outputs_.require_size(window.width, window.height);
      if (leads(team_)) outputs_of(view.number).require_writable(read);
    }
    if (request_.reference && leads(team_)) {
      for (const fs::path& log : ConvergenceLog::files_beside(outputs_.files().front()))
        require_not_input("the log of `RenderRequest::reference`,", log, read);
    }
    result_.load_seconds = clock_.seconds();
    return staged;
  }

  void keep_unlit_colors() {
    if (!request_.keep_unlit_colors || request_.display != Display{} || !outputs_.has_png()) return;
    outputs_ = ImageOutputs(outputs_.files(), unlit_display, outputs_.options());
    note(unlit_note);
  }

  // How many views, from the first, share launches. One that has its own ending or checkpoint is traced alone.
  std::size_t batch_size(const DeviceScene& scene, std::span<const TourView> views) const {
    if (views.size() == 1 || !plan_.samples || plan_.time_limit || plan_.noise_target || plan_.checkpoint_every)
      return 1;
    const auto may_resume = [&](const TourView& view) {
      return resumes_sums() && (team_ != nullptr || fs::exists(outputs_of(view.number).checkpoint()));
    };
    const std::uint64_t most = std::min(
        max_views_in_batch(context_.state(), scene.state().compiled, views[0].settings, *plan_.samples), views.size());
    std::size_t count = 0;
    while (count < most && !may_resume(views[count]) && Film::can_share(views[0].settings, views[count].settings))
      ++count;
    return std::max<std::size_t>(count, 1);
  }

  void render_batch(DeviceScene& scene, std::span<const TourView> views) {
    std::vector<Settings> settings;
    std::vector<OutputPolicy> policies;  // empty on ranks other than 0
    for (const TourView& view : views) {
      settings.push_back(view.settings);
      if (leads(team_)) policies.emplace_back(outputs_of(view.number), request_);
    }

    Plan plan = plan_;
    plan.on_progress = [&](const Progress& progress) {
      if (result_.ready_seconds == 0) result_.ready_seconds = clock_.seconds();
      writer_.poll();
      if (plan_.on_progress) plan_.on_progress(progress);
    };
    plan.on_checkpoint = [&](const Image& image) {
      if (request_.scene.tour.turntable) writer_.finish();  // for the first frame's exposure
      if (policies[0].may_write_partial(image)) outputs_of(views[0].number).write(image);
    };
    std::optional<ConvergenceLog> convergence;
    if (request_.reference) plan.on_doubling = [&](const Image& image) { convergence->add(image); };
    if (leads(team_)) {
      plan.resume = policies[0].checkpoint();
      plan.resume_name = policies[0].outputs().checkpoint();
      if (request_.reference) convergence.emplace(*request_.reference, outputs_.files().front(), settings[0], plan);
      if (convergence && convergence->warning()) warn_beforehand(*convergence->warning());
    }

    Film film(context_, std::move(settings));
    film.state().culling_is_unseen = culling_is_unseen_;
    film.state().is_unlit = is_unlit_;
    const Rendering rendering = context_.render(scene, film, plan);
    result_.cancelled = rendering.ending == Ending::cancelled;
    for (const std::string& warning : rendering.warnings) warn(warning);
    if (!rendering.launch.note.empty() && std::ranges::count(result_.notes, rendering.launch.note) == 0)
      note(rendering.launch.note);
    std::vector<std::string> checkpoints;
    bool wrote = false;
    for (std::size_t view = 0; view < views.size(); ++view) {
      FinishedView finished = develop(film, view, views[view].number, rendering, keeps_sums(plan) || result_.cancelled);
      if (!leads(team_)) continue;
      // As if views were traced one at a time, a stop replaces at most the first one's earlier picture.
      const Rendering& own = finished.result.rendering;
      const bool is_kept = own.samples > 0 && !writes_only_whole_frames(request_, outputs_) &&
                           policies[view].may_write_partial(own.image) &&
                           (view == 0 || !policies[view].replaces_picture());
      if (result_.cancelled && !is_kept) continue;
      wrote = true;
      if (!outputs_.checkpoint().empty() && !outputs_.options().half)
        checkpoints.push_back(finished.outputs.checkpoint());
      write(std::move(finished), convergence);
    }
    if (!result_.cancelled || !leads(team_)) return;
    if (!wrote) {
      note(result_.is_tour ? fmt::format("interrupted before view {} had a new picture", views[0].number)
                           : "interrupted before there was a new picture, so no file was changed");
    } else if (!checkpoints.empty()) {
      note(fmt::format("interrupted; the same render with `Plan::resume` continues from {}{}", checkpoints[0],
                       checkpoints.size() > 1 ? " to " + checkpoints.back() : ""));
    }
  }

  // Takes from the film only what the files and the measurements need.
  FinishedView develop(const Film& film, std::size_t view, std::size_t number, const Rendering& batch, bool keep_sums) {
    // With denoising or several devices, a turntable's exposure is chosen while its first frame is written.
    if (request_.scene.tour.turntable && outputs_.has_png() && !outputs_.display().exposure) writer_.finish();

    const Stopwatch stopwatch;
    FinishedView finished{.outputs = outputs_of(number), .result = {number}, .measure = request_.measure};
    if (!result_.cancelled) finished.denoiser = denoiser_;
    Display display = outputs_.display();
    const bool on_device =
        outputs_.has_png() && !request_.denoise && !outputs_.options().backdrop && film.state().is_on_one_device();
    const bool needs_floats =
        !on_device || !display.exposure || !outputs_.checkpoint().empty() || request_.measure || request_.reference;
    Image image =
        needs_floats ? film.image(view, keep_sums && !outputs_.checkpoint().empty()) : film.state().blank(view);
    if (on_device) {
      if (!display.exposure) display.exposure = choose_exposure(image);
      finished.picture = film.picture(view, display);
      if (request_.scene.tour.turntable) outputs_.fix_exposure(display.exposure);
    }
    finished.result.rendering = share_of(batch, std::move(image), view, film.views());
    finished.result.views_in_batch = film.views();
    finished.result.camera = film.state().views[view].camera;
    if (duration_) finished.result.time = film.state().views[view].time;
    finished.result.develop_seconds = stopwatch.seconds();
    return finished;
  }

  void write(FinishedView view, std::optional<ConvergenceLog>& convergence) {
    // The log is written after the image, so that its failure cannot lose the render.
    const std::optional<Image> logged = convergence ? std::optional(view.result.rendering.image) : std::nullopt;
    writer_.add(std::move(view));
    if (logged || result_.cancelled) writer_.finish();
    if (logged) convergence->add(*logged);
  }

  Stopwatch clock_;
  Context& context_;
  const RenderRequest& request_;
  Team* team_;
  Plan plan_;
  ImageOutputs outputs_;
  std::optional<Denoiser> denoiser_;
  std::optional<double> duration_;  // of the clip, if the scene is animated
  bool culling_is_unseen_ = false;
  bool is_unlit_ = false;
  RenderResult result_;
  ViewWriter writer_;
};

}  // namespace

RenderResult render_to_files(Context& context, const RenderRequest& request) {
  RenderResult result;
  together(context.state().team(), [&] { result = FileRender(context, request).run(); });
  return result;
}

}  // namespace warpath
