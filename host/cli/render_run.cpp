#include "host/cli/render_run.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <warpath/report.h>
#include <warpath/team.h>

#include "host/cli/progress_bar.h"
#include "host/cli/signals.h"

namespace warpath::cli {
namespace {

// How many processes mpirun or srun has started, according to the launcher.
int launched_ranks() {
  for (const char* variable : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const char* count = std::getenv(variable)) return static_cast<int>(std::strtol(count, nullptr, 10));
  }
  return 1;
}

// Throws if the launcher and MPI disagree. Returns a warning if each process would render the whole image.
std::optional<std::string> check_launcher(const Team* team, const Plan& plan) {
  const int ranks = launched_ranks();
  if (ranks <= 1) return std::nullopt;
  if (team != nullptr && team->size() == 1) {
    throw Error(
        fmt::format("--mpi: {} processes were started, but MPI finds this one alone; use the mpirun of the "
                    "MPI that warpath loads, or srun --mpi=pmix",
                    ranks));
  }
  if (team != nullptr || plan.keep_sums || plan.shards > 1) return std::nullopt;
  return fmt::format("each of {} processes makes a render of its own; --mpi shares one among them", ranks);
}

// The same on every rank, whichever caught the signal.
int status_after_signal(Team* team) {
  int number = 0;
  for (const std::string& caught : share(team, std::to_string(caught_signal())))
    number = std::max(number, std::stoi(caught));
  return signal_status_base + number;
}

void render_and_print(Context& context, RenderRequest& request, Console& console) {
  Team* team = context.choice().team.get();
  const std::optional<std::string> launcher_warning = check_launcher(team, request.plan);
  if (launcher_warning) print_warning(*launcher_warning);

  // Resetting the bar wipes its line, so that a message starts on a clean one.
  std::optional<ProgressBar> bar;
  request.plan.on_progress = [&](const Progress& progress) {
    defer_signals();
    if (!bar || progress.samples == 0) bar.emplace(console.quiet || !leads(team));
    bar->show(progress);
  };
  request.plan.cancelled = [] { return caught_signal() != 0; };
  request.on_warning = [&](const std::string& text) {
    bar.reset();
    print_warning(text);
  };
  request.on_note = [&](const std::string& text) {
    bar.reset();
    print_note(text);
  };
  request.on_view = [&](const ViewResult& view) {
    bar.reset();
    if (!console.json) fmt::print("{}\n", printable(summary_of(view)));
  };
  request.measure = console.json;

  RenderResult result = render_to_files(context, request);
  bar.reset();
  if (result.cancelled) console.exit_status = status_after_signal(team);
  if (launcher_warning) result.warnings.insert(result.warnings.begin(), *launcher_warning);
  const std::string json = console.json && leads(team) ? render_json(result) : "";
  if (!json.empty()) print_json(nlohmann::ordered_json::parse(json));
  flush_results(console);
}

// The error is printed before any rank exits, since mpirun kills them all once one has failed.
void run_as_rank(RenderRequest& request, DeviceChoice& device, Console& console) {
  device.team = join_mpi();
  catch_signals();  // loading MPI replaces some handlers
  if (!leads(device.team.get())) silence_messages();
  try {
    together(device.team.get(), [&] {
      Context context(device);
      render_and_print(context, request, console);
    });
  } catch (const Error& error) {
    console.exit_status = fail(error);
  }
  std::fflush(stdout);
}

}  // namespace

void run_render(RenderRequest request, DeviceChoice device, bool mpi, Console& console) {
  catch_signals();
  if (mpi) return run_as_rank(request, device, console);
  Context context(device);
  render_and_print(context, request, console);
  // The system releases the GPU faster than destructors would.
  std::quick_exit(console.exit_status);
}

}  // namespace warpath::cli
