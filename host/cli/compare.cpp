#include <memory>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <warpath/compare.h>
#include <warpath/error.h>
#include <warpath/figure.h>
#include <warpath/layers.h>

#include "host/cli/command.h"
#include "host/cli/option_names.h"
#include "host/cli/options.h"
#include "host/cli/output_name.h"
#include "host/cli/text.h"

namespace warpath::cli {
namespace {

struct CompareArguments {
  std::string test;
  std::vector<std::string> others;  // further tests if there are `references`, and else the references
  std::vector<std::string> references;
  std::string layer;
  std::string reference_layer;
  std::vector<std::string> tolerances;
  std::string heat_map;
  std::string page;
  std::string svg;
  std::optional<Crop> crop;
  FigureOptions figure;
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
nlohmann::ordered_json to_json(const Metrics& metrics, bool with_flip) {
  nlohmann::ordered_json json = {
      {"rmse", metrics.rmse}, {"relmse", metrics.relmse}, {"mae", metrics.mae}, {"psnr", metrics.psnr}};
  if (with_flip) json["flip"] = metrics.flip.value_or(std::nan(""));
  json["max_abs"] = metrics.max_abs;
  json["worst_pixel"] = to_json(metrics.worst);
  json["mean_ratio"] = metrics.mean_ratio;
  json["non_finite"] = metrics.non_finite;
  if (metrics.non_finite > 0) json["first_non_finite"] = to_json(metrics.first_non_finite);
  return json;
}

nlohmann::ordered_json to_json(const Comparison& comparison, bool with_flip) {
  nlohmann::ordered_json json = {{"verdict", name_of(comparison.verdict)}, {"message", comparison.message}};
  json.update(to_json(comparison.metrics, with_flip));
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

nlohmann::ordered_json to_json(const ComparisonSet& set, const std::optional<Figure>& figure, bool with_flip) {
  nlohmann::ordered_json json = {{"width", set.tests[0].image.width}, {"height", set.tests[0].image.height}};
  if (figure) json["exposure"] = figure->display.exposure.value_or(0);
  for (std::size_t at = 0; at < set.tests.size(); ++at) {
    nlohmann::ordered_json test = {{"file", set.tests[at].name}};
    if (figure) test["label"] = figure->labels[at];
    test.update(to_json(set.comparisons[at], with_flip));
    for (const auto& [window, metrics] : figure ? figure->insets : std::vector<Inset>()) {
      nlohmann::ordered_json inset = {
          {"x", window.left}, {"y", window.top}, {"width", window.width}, {"height", window.height}};
      inset.update(to_json(metrics[at], figure->metric == ErrorMetric::flip));
      test["insets"].push_back(inset);
    }
    json["tests"].push_back(test);
  }
  json["warnings"] = set.warnings;
  return json;
}

void print(const Comparison& comparison) {
  fmt::print("{}: {}\n", name_of(comparison.verdict), printable(comparison.message));
  for (const auto& [label, value] : tabulate(comparison)) fmt::print("  {:<17}{}\n", label, value);
}

void print(const ComparisonSet& set, const std::optional<Figure>& figure) {
  for (std::size_t at = 0; at < set.tests.size(); ++at) {
    fmt::print("{}: ", printable(set.tests[at].name));
    print(set.comparisons[at]);
  }
  if (!figure) return;
  fmt::print("figure: --exposure {}", figure->display.exposure.value_or(0));
  for (const auto& [window, metrics] : figure->insets)
    fmt::print(" --inset {},{},{},{}", window.left, window.top, window.width, window.height);
  fmt::print("\n");
}

bool is_same(const Comparison& comparison) {
  return comparison.verdict == Verdict::identical || comparison.verdict == Verdict::noise;
}

std::vector<NamedImage> read_all(const std::vector<std::string>& files, const std::string& layer) {
  std::vector<NamedImage> images;
  images.reserve(files.size());
  for (const std::string& file : files) images.push_back({file, read_colour(file, layer)});
  return images;
}

void check_outputs(const CompareArguments& arguments) {
  std::vector<std::filesystem::path> inputs(arguments.references.begin(), arguments.references.end());
  inputs.insert(inputs.end(), arguments.others.begin(), arguments.others.end());
  inputs.emplace_back(arguments.test);
  if (!arguments.heat_map.empty()) require_output("--heatmap", arguments.heat_map, {".png"}, inputs);
  if (!arguments.page.empty()) require_output("--html", arguments.page, {".html", ".htm"}, inputs);
  if (!arguments.svg.empty()) require_output("--svg", arguments.svg, {".svg"}, inputs);
}

// For the pages and standard output, which get these texts as they are.
void use_option_names(Comparison& comparison) {
  comparison.message = with_option_names(comparison.message);
  for (std::string& warning : comparison.warnings) warning = with_option_names(warning);
}

void compare_one(const CompareArguments& arguments, const CompareOptions& options, Console& console) {
  NamedImage test{arguments.test, read_colour(arguments.test, arguments.layer)};
  std::vector<NamedImage> references = read_all(arguments.others, arguments.reference_layer);
  Comparison comparison;
  if (arguments.crop) {
    ComparisonSet set = compare_all({std::move(test)}, std::move(references), options, arguments.crop);
    test = std::move(set.tests[0]);
    references = std::move(set.references);
    comparison = set.comparisons[0];
    comparison.warnings.insert(comparison.warnings.end(), set.warnings.begin(), set.warnings.end());
  } else {
    comparison = compare(test, references, options);
  }
  use_option_names(comparison);
  if (!arguments.heat_map.empty()) write_heat_map(test, references, arguments.heat_map);
  if (!arguments.page.empty()) write_comparison_page(test, references, comparison, arguments.page);
  for (const std::string& warning : comparison.warnings) print_warning(warning);
  console.json ? print_json(to_json(comparison, options.flip)) : print(comparison);
  console.exit_status = is_same(comparison) ? 0 : 1;
}

void compare_several(const CompareArguments& arguments, const CompareOptions& options, const CLI::App& command,
                     Console& console) {
  std::vector<std::string> tests{arguments.test};
  tests.insert(tests.end(), arguments.others.begin(), arguments.others.end());
  if (!arguments.heat_map.empty() && tests.size() > 1)
    throw Error("--heatmap is for one test; the page of --html has a heat map for each of several");
  if (arguments.figure.metric == ErrorMetric::flip && !options.flip)
    throw Error("--metric: flip is not measured under --no-flip; drop one");
  ComparisonSet set = compare_all(read_all(tests, arguments.layer),
                                  read_all(arguments.references, arguments.reference_layer), options, arguments.crop);
  std::ranges::for_each(set.comparisons, use_option_names);
  for (std::string& warning : set.warnings) warning = with_option_names(warning);
  std::optional<Figure> figure;
  if (!arguments.page.empty() || !arguments.svg.empty()) {
    FigureOptions choices = arguments.figure;
    choices.display = display_for(set.references[0].image, command, choices.display);
    figure = plan_figure(set, choices);
    if (!arguments.svg.empty()) write_figure_svg(set, *figure, arguments.svg);
    if (!arguments.page.empty()) write_figure_page(set, *figure, arguments.page);
  }
  if (!arguments.heat_map.empty()) write_heat_map(set.tests[0], set.references, arguments.heat_map);
  std::ranges::for_each(set.warnings, print_warning);
  for (const Comparison& comparison : set.comparisons) std::ranges::for_each(comparison.warnings, print_warning);
  console.json ? print_json(to_json(set, figure, options.flip)) : print(set, figure);
  console.exit_status = std::ranges::all_of(set.comparisons, is_same) ? 0 : 1;
}

void run(const CompareArguments& arguments, const CLI::App& command, Console& console) {
  const bool names_references = !arguments.references.empty();
  if (!names_references && arguments.others.empty()) throw CLI::RequiredError("references");
  for (const char* option : {"--svg", "--inset", "--label", "--metric", "--exposure", "--tonemap", "--white-balance"}) {
    if (command.count(option) == 0) continue;
    if (!names_references) throw Error(fmt::format("{} is for a figure; name its reference with --reference", option));
    if (arguments.page.empty() && arguments.svg.empty())
      throw Error(fmt::format("{} is for a figure; add --svg or --html", option));
  }
  const CompareOptions options{!arguments.no_flip, arguments.reference_converged,
                               parse_tolerances(arguments.tolerances)};
  check_outputs(arguments);
  names_references ? compare_several(arguments, options, command, console) : compare_one(arguments, options, console);
}

void add_figure_options(CLI::App& command, CompareArguments& arguments) {
  FigureOptions& figure = arguments.figure;
  command.add_option("--svg", arguments.svg, "Write a figure of insets with their errors; needs --reference")
      ->type_name("FILE.svg");
  const auto read_insets = [&figure](const std::vector<std::string>& texts) {
    for (const std::string& text : texts) figure.insets.push_back(read_window(text, "--inset"));
  };
  command
      .add_option_function<std::vector<std::string>>(
          "--inset", read_insets, "A window to enlarge; may be repeated (default: the two with the largest errors)")
      ->type_name("X,Y,W,H")
      ->allow_extra_args(false);
  add_labels(command, figure.labels, "Name of each test in the figure, in order, and then perhaps of the reference");
  using enum ErrorMetric;
  add_names(
      command, "--metric",
      Names<ErrorMetric>{{"relmse", relmse}, {"rmse", rmse}, {"mae", mae}, {"psnr", psnr}, {"flip", flip}},
      [&figure](ErrorMetric metric) { figure.metric = metric; }, "The error under each inset (default relmse)");
  add_display_options(command, figure.display);
}

}  // namespace

void add_compare(CLI::App& program, Console& console) {
  const auto arguments = std::make_shared<CompareArguments>();
  CLI::App& command =
      add_command(program, console, "compare", "Test whether two images differ by more than their noise");
  command.add_option("test", arguments->test, "The image to test, as EXR or PFM")->required();
  command.add_option("references", arguments->others,
                     "One reference image, or several rendered with different seeds; with --reference, further tests");
  command
      .add_option("--reference", arguments->references,
                  "The reference for several tests, at their size or a whole multiple of it; repeat it for other seeds")
      ->type_name("FILE")
      ->allow_extra_args(false);
  add_crop(command, arguments->crop, "Compare only this window, measured from the top left of the frame");
  command.add_flag("--ref-converged", arguments->reference_converged, "Assume that the reference has no noise");
  command
      .add_option("--tolerance", arguments->tolerances,
                  "Pass or fail by a limit on rmse, relmse, mae, psnr, flip, max_abs or mean_ratio; may be repeated")
      ->type_name("METRIC=X")
      ->allow_extra_args(false);
  command.add_flag("--no-flip", arguments->no_flip, "Skip HDR-FLIP, the slowest metric");
  command.add_option("--heatmap", arguments->heat_map, "Write a heat map of the difference")->type_name("FILE.png");
  command.add_option("--html", arguments->page, "Write a page with the images and the metrics")->type_name("FILE.html");
  command.add_option("--layer", arguments->layer, "EXR layer or part of the test image (default: its main one)");
  command.add_option("--ref-layer", arguments->reference_layer,
                     "EXR layer or part of the references (default: their main one)");
  add_figure_options(command, *arguments);
  command.callback([arguments, &command, &console] { run(*arguments, command, console); });
}

}  // namespace warpath::cli
