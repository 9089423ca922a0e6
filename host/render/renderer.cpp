#include "host/render/render_scheduler.h"
#include "host/render/renderer_state.h"
#include "host/render/validate_tuning.h"

namespace warpath {

StartingDevices::StartingDevices(const DeviceChoice& choice) : start_(std::make_unique<Start>(Context(choice))) {}
StartingDevices::StartingDevices(std::unique_ptr<Start> start) : start_(std::move(start)) {}
StartingDevices::StartingDevices(StartingDevices&&) noexcept = default;
StartingDevices::~StartingDevices() = default;

Renderer::Renderer(const Scene& scene, const Lighting& lighting, const DeviceChoice& device) {
  together(device.team.get(), [&] {
    const Context context(device);
    state_ = std::make_unique<State>(context, DeviceScene(context, scene, lighting));
  });
}

Renderer::Renderer(Scene&& scene, const Lighting& lighting, StartingDevices devices)
    : state_(std::make_unique<State>(devices.start_->context,
                                     DeviceScene(devices.start_->context, std::move(scene), lighting))) {}

Renderer::Renderer(Renderer&&) noexcept = default;
Renderer& Renderer::operator=(Renderer&&) noexcept = default;
Renderer::~Renderer() = default;

std::string Renderer::device_name() const { return state_->context.device_name(); }
const std::string& Renderer::fallback_reason() const { return state_->context.fallback_reason(); }
std::uint64_t Renderer::triangles() const { return state_->scene.triangles(); }

Rendering Renderer::render(const Settings& settings, const Plan& plan) {
  Rendering rendering;
  together(state_->context.state().team(), [&] {
    Film film(state_->context, {settings});
    rendering = state_->context.render(state_->scene, film, plan);
    rendering.image = film.image(0, keeps_sums(plan) || rendering.ending == Ending::cancelled);
  });
  return rendering;
}

void Renderer::precompile(const Settings& settings, const Tuning& tuning, bool wait) {
  Device& device = state_->context.state().first_device();
  validate(settings);
  validate_tuning(tuning);
  device.precompile(request_for(device, tuning, state_->scene.state().workload(settings), wait));
}

LaunchReport Renderer::resolve(const Settings& settings, const Tuning& tuning) {
  return choose_trial_launch(state_->scene.state(), settings, tuning, 1).report;
}

std::vector<int> Renderer::register_caps(const Settings& settings, const Tuning& tuning) {
  Device& device = state_->context.state().first_device();
  return device.register_caps(request_for(device, tuning, state_->scene.state().workload(settings), true));
}

Trial Renderer::time_trial(const Settings& settings, const Tuning& tuning, std::uint64_t samples) {
  return run_timed_trial(state_->scene.state(), state_->trials, settings, tuning, samples);
}

std::optional<LaneUse> Renderer::count_lanes(const Settings& settings, const Tuning& tuning, std::uint64_t samples) {
  return run_counting_trial(state_->scene.state(), state_->trials, settings, tuning, samples);
}

}  // namespace warpath
