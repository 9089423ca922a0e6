#include <memory>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <warpath/figure.h>

#include "host/cli/command.h"
#include "host/cli/options.h"
#include "host/cli/output_name.h"

namespace warpath::cli {
namespace {

struct PlotArguments {
  std::vector<std::string> inputs;
  std::vector<std::string> labels;
  std::vector<std::string> outputs;
  ErrorMetric metric = ErrorMetric::relmse;
};

void run(const PlotArguments& arguments, const Console& console) {
  for (const std::string& output : arguments.outputs)
    require_output("-o", output, {".svg"}, {arguments.inputs.begin(), arguments.inputs.end()});
  const std::vector<ConvergenceRun> runs = read_convergence_runs(arguments.inputs, arguments.labels);
  for (const std::string& output : arguments.outputs) plot_convergence_runs(runs, output, arguments.metric);
  auto json = nlohmann::ordered_json::array();
  for (const auto& [label, points] : runs) {
    const auto [seconds, samples, rmse, relmse] = points.back();
    json.push_back(
        {{"label", label}, {"seconds", seconds}, {"samples_per_pixel", samples}, {"rmse", rmse}, {"relmse", relmse}});
    if (console.json) continue;
    fmt::print("{}: RMSE {:.5g} and relMSE {:.5g} after {:.10g} spp and {:.3g} s\n", printable(label), rmse, relmse,
               samples, seconds);
  }
  if (console.json) print_json({{"runs", json}});
}

}  // namespace

void add_plot(CLI::App& program, Console& console) {
  const auto arguments = std::make_shared<PlotArguments>();
  CLI::App& command = add_command(program, console, "plot", "Plot the convergence of several renders together");
  command.add_option("runs", arguments->inputs, "The .convergence.csv files that `render --reference` wrote")
      ->required();
  add_outputs(command, arguments->outputs, "An .svg file to write")->required();
  add_labels(command, arguments->labels, "Name of each run, in order (default: the file's name)");
  add_names(
      command, "--metric", Names<ErrorMetric>{{"relmse", ErrorMetric::relmse}, {"rmse", ErrorMetric::rmse}},
      [arguments](ErrorMetric metric) { arguments->metric = metric; }, "The error to plot (default relmse)");
  command.callback([arguments, &console] { run(*arguments, console); });
}

}  // namespace warpath::cli
