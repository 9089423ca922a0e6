#include <csignal>
#include <iostream>
#include <memory>

#include <nlohmann/json.hpp>
#include <sys/prctl.h>

#include "host/cli/command.h"
#include "host/cli/dataset_options.h"
#include "host/cli/option_names.h"
#include "host/cli/progress_bar.h"
#include "host/cli/signals.h"

namespace warpath::cli {
namespace {

void print_result(const DatasetResult& result, bool as_json) {
  if (!as_json) {
    fmt::print("{} assets: {} rendered, {} skipped, {} failed, {} suspect, in {:.1f} s; see {}\n", result.assets,
               result.rendered, result.skipped, result.failed, result.suspect, result.seconds,
               printable(result.contact_sheet.string()));
    return;
  }
  print_json({{"assets", result.assets},
              {"rendered", result.rendered},
              {"skipped", result.skipped},
              {"failed", result.failed},
              {"suspect", result.suspect},
              {"cancelled", result.cancelled},
              {"seconds", result.seconds},
              {"trace_seconds", result.trace_seconds},
              {"manifest", result.manifest.string()},
              {"contact_sheet", result.contact_sheet.string()},
              {"notes", result.notes}});
}

void run_dataset(const DatasetRequest& request, Console& console) {
  catch_signals();
  ProgressBar bar(console.quiet);
  DatasetCallbacks callbacks{.cancelled = [] { return caught_signal() != 0; }, .rename = with_option_names};
  callbacks.on_progress = [&](const DatasetProgress& progress) {
    defer_signals();
    bar.show(progress);
  };
  callbacks.on_note = [&](const std::string& text) {
    bar.wipe();
    print_note(text);
  };
  callbacks.on_asset = [&](const AssetResult& asset) {
    if (asset.error.empty()) return;
    bar.wipe();
    print_warning(asset.error);
  };
  const DatasetResult result = render_dataset(request, callbacks);
  bar.wipe();
  print_result(result, console.json);
  console.exit_status = result.cancelled ? signal_status_base + caught_signal() : result.failed > 0 ? 1 : 0;
}

}  // namespace

void add_dataset(CLI::App& program, Console& console) {
  const auto arguments = std::make_shared<DatasetArguments>();
  const auto inputs = std::make_shared<std::vector<std::string>>();
  CLI::App& command = add_command(program, console, "dataset", "Render many models to training data");
  command
      .add_option("inputs", *inputs, "Models, folders of them, .txt files of paths, or - for paths on standard input")
      ->type_name("FILE")
      ->required()
      ->take_all();
  add_dataset_options(command, *arguments);
  command
      .add_flag_callback(
          "--stop-with-parent", [] { prctl(PR_SET_PDEATHSIG, SIGTERM); },
          "Stop if the process that started this one ends")
      ->group("Long runs");
  command.callback([arguments, inputs, &command, &console] {
    DatasetRequest request = arguments->request(command);
    request.inputs = {inputs->begin(), inputs->end()};
    if (std::erase(request.inputs, "-") > 0) request.list = {std::istreambuf_iterator(std::cin), {}};
    request.program = "/proc/self/exe";
    run_dataset(request, console);
  });
}

}  // namespace warpath::cli
