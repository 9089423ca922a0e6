#include <memory>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <warpath/compare.h>
#include <warpath/error.h>

#include "host/cli/command.h"
#include "host/cli/output_name.h"
#include "host/cli/text.h"
#include "host/system/inputs.h"

namespace warpath::cli {
namespace {

struct Arguments {
  std::string test;
  std::vector<std::string> references;
  std::string layer;
  std::string reference_layer;
  std::vector<std::string> tolerances;
  std::string heat_map;
  std::string page;
  bool no_flip = false;
  bool reference_converged = false;
};

std::map<std::string, double> parse_tolerances(const std::vector<std::string>& texts) {
  std::map<std::string, double> tolerances;
  for (const std::string& text : texts) {
    const std::size_t equals = text.find('=');
    double limit = 0;
    if (equals == std::string::npos || !read_number(text.substr(equals + 1), limit)) {
      throw Error(fmt::format("--tolerance: cannot read \"{}\"; write METRIC=X, such as rmse=0.01", text));
    }
    if (!tolerances.emplace(lowercase(text.substr(0, equals)), limit).second) {
      throw Error(fmt::format("--tolerance: {} is given twice; keep one", text.substr(0, equals)));
    }
  }
  return tolerances;
}

nlohmann::ordered_json to_json(const Place& place) {
  return {{"x", place.x}, {"y", place.y}, {"channel", std::string(1, "RGB"[place.channel])}};
}

// Numbers that are not finite, such as the PSNR of identical images, become null.
nlohmann::ordered_json to_json(const Comparison& comparison, bool with_flip) {
  const Metrics& metrics = comparison.metrics;
  nlohmann::ordered_json json = {{"verdict", name_of(comparison.verdict)},
                                 {"message", comparison.message},
                                 {"rmse", metrics.rmse},
                                 {"relmse", metrics.relmse},
                                 {"mae", metrics.mae},
                                 {"psnr", metrics.psnr}};
  if (with_flip) json["flip"] = metrics.flip.value_or(std::nan(""));
  json["max_abs"] = metrics.max_abs;
  json["worst_pixel"] = to_json(metrics.worst);
  json["mean_ratio"] = metrics.mean_ratio;
  json["non_finite"] = metrics.non_finite;
  if (metrics.non_finite > 0) json["first_non_finite"] = to_json(metrics.first_non_finite);
  if (const std::optional<Evidence>& evidence = comparison.evidence) {
    json["p_value"] = evidence->p_value;
    json["detectable_bias"] = evidence->detectable_bias;
    json["detectable_tile_bias"] = evidence->detectable_tile_bias;
    nlohmann::ordered_json& region = json["region"] = to_json(evidence->region.corner);
    region["width"] = evidence->region.width;
    region["height"] = evidence->region.height;
    region["test_mean"] = evidence->region.test_mean;
    region["reference_mean"] = evidence->region.reference_mean;
  }
  json["warnings"] = comparison.warnings;
  return json;
}

void run(const Arguments& arguments, Console& console) {
  const CompareOptions options{!arguments.no_flip, arguments.reference_converged,
                               parse_tolerances(arguments.tolerances)};
  if (!arguments.heat_map.empty()) require_extension("--heatmap", arguments.heat_map, {".png"});
  if (!arguments.page.empty()) require_extension("--html", arguments.page, {".html", ".htm"});
  std::vector<std::filesystem::path> inputs(arguments.references.begin(), arguments.references.end());
  inputs.emplace_back(arguments.test);
  require_not_input("--heatmap", arguments.heat_map, inputs);
  require_not_input("--html", arguments.page, inputs);
  const NamedImage test{arguments.test, read_colour(arguments.test, arguments.layer)};
  std::vector<NamedImage> references;
  references.reserve(arguments.references.size());
  for (const std::string& file : arguments.references) {
    references.push_back({file, read_colour(file, arguments.reference_layer)});
  }

  const Comparison comparison = compare(test, references, options);
  if (!arguments.heat_map.empty()) write_heat_map(test, references, arguments.heat_map);
  if (!arguments.page.empty()) write_comparison_page(test, references, comparison, arguments.page);
  for (const std::string& warning : comparison.warnings) print_warning(warning);
  if (console.json) {
    print_json(to_json(comparison, options.flip));
  } else {
    fmt::print("{}: {}\n", name_of(comparison.verdict), printable(comparison.message));
    for (const auto& [label, value] : tabulate(comparison)) fmt::print("  {:<17}{}\n", label, value);
  }
  console.exit_status = comparison.verdict == Verdict::identical || comparison.verdict == Verdict::noise ? 0 : 1;
}

}  // namespace

void add_compare(CLI::App& program, Console& console) {
  const auto arguments = std::make_shared<Arguments>();
  CLI::App& command =
      add_command(program, console, "compare", "Test whether two images differ by more than their noise");
  command.add_option("test", arguments->test, "The image to test, as EXR or PFM")->required();
  command
      .add_option("references", arguments->references, "One reference image, or several rendered with different seeds")
      ->required();
  command.add_flag("--ref-converged", arguments->reference_converged, "Assume that the reference has no noise");
  command
      .add_option("--tolerance", arguments->tolerances,
                  "Pass or fail by a limit on rmse, relmse, mae, psnr, flip, max_abs or mean_ratio; may be repeated")
      ->type_name("METRIC=X")
      ->allow_extra_args(false);
  command.add_flag("--no-flip", arguments->no_flip, "Skip HDR-FLIP, the slowest metric");
  command.add_option("--heatmap", arguments->heat_map, "Write a heat map of the difference")->type_name("FILE.png");
  command.add_option("--html", arguments->page, "Write a page with both images and the metrics")
      ->type_name("FILE.html");
  command.add_option("--layer", arguments->layer, "EXR layer or part of the test image (default: its main one)");
  command.add_option("--ref-layer", arguments->reference_layer,
                     "EXR layer or part of the references (default: their main one)");
  command.callback([arguments, &console] { run(*arguments, console); });
}

}  // namespace warpath::cli
