#include <memory>

#include <nlohmann/json.hpp>

#include <warpath/bench.h>

#include "host/cli/command.h"
#include "host/cli/device_options.h"
#include "host/cli/options.h"
#include "host/cli/scene_options.h"

namespace warpath::cli {
namespace {

using Json = nlohmann::ordered_json;

struct BenchArguments {
  SceneArguments scene;
  DeviceChoice device;
  BenchPlan plan;
};

Json to_json(const BenchRays& rays) {
  Json results = Json::array();
  for (const BenchResult& result : rays.results) {
    results.push_back({{"bvh", name_of(result.layout)},
                       {"form", name_of(result.form)},
                       {"mrays_per_s", result.mrays_per_s},
                       {"noise", result.noise},
                       {"nodes_per_ray", result.nodes_per_ray},
                       {"triangles_per_ray", result.triangles_per_ray},
                       {"registers", result.registers},
                       {"checksum", result.checksum}});
  }
  return {{"kind", name_of(rays.kind)}, {"rays", rays.count}, {"hits", rays.hits}, {"results", results}};
}

double millions_per_second(std::uint64_t triangles, double seconds) {
  return 1e-6 * static_cast<double>(triangles) / seconds;
}

Json to_json(const BenchBuild& build, std::uint64_t triangles) {
  return {{"bvh", name_of(build.layout)},
          {"seconds", build.seconds},
          {"upload_seconds", build.upload_seconds},
          {"mtris_per_s", millions_per_second(triangles, build.seconds)},
          {"bytes", build.bytes}};
}

void print_table(const BenchReport& report, int repeats) {
  fmt::print("{}: {} triangles, {} trees, medians of {} launches\n", printable(report.device), report.triangles,
             name_of(report.builder), repeats);
  for (const BenchBuild& build : report.builds) {
    fmt::print("{}: {} bytes, built in {:.2f} ms ({:.1f} Mtris/s)", name_of(build.layout), build.bytes,
               1e3 * build.seconds, millions_per_second(report.triangles, build.seconds));
    if (report.builder == TreeBuilder::gpu) fmt::print(" after an upload of {:.2f} ms", 1e3 * build.upload_seconds);
    fmt::print("\n");
  }
  for (const BenchRays& rays : report.kinds) {
    fmt::print("\n{}: {} rays, of which {:.1f}% hit\n", name_of(rays.kind), rays.count,
               100 * static_cast<double>(rays.hits) / static_cast<double>(rays.count));
    fmt::print("  bvh   form         Mrays/s   noise   nodes  triangles  checksum\n");
    for (const BenchResult& result : rays.results) {
      fmt::print("  {:<6}{:<10}{:>10.2f}{:>7.1f}%{:>8.1f}{:>11.1f}  {}\n", name_of(result.layout), name_of(result.form),
                 result.mrays_per_s, 100 * result.noise, result.nodes_per_ray, result.triangles_per_ray,
                 result.checksum);
    }
  }
}

void run(const BenchArguments& arguments, const Console& console) {
  StagedScene staged = load_staged(arguments.scene);
  BenchPlan plan = arguments.plan;
  plan.samples = arguments.scene.samples;
  if (!console.quiet) plan.on_progress = [](RayKind kind) { fmt::print(stderr, "timing {} rays\n", name_of(kind)); };
  const BenchReport report = bench(staged.scene, staged.lighting, staged.settings, arguments.device, plan);
  for (const std::string& note : report.notes) print_note(staged.notes.emplace_back(note));

  if (console.json) {
    Json kinds = Json::array();
    for (const BenchRays& rays : report.kinds) kinds.push_back(to_json(rays));
    Json builds = Json::array();
    for (const BenchBuild& build : report.builds) builds.push_back(to_json(build, report.triangles));
    print_json({{"device", report.device},
                {"triangles", report.triangles},
                {"builder", name_of(report.builder)},
                {"repeats", plan.repeats},
                {"builds", builds},
                {"kinds", kinds},
                {"warnings", staged.scene.warnings},
                {"notes", staged.notes}});
  } else {
    print_table(report, plan.repeats);
  }
  require_same_hits(report);
}

}  // namespace

void add_bench(CLI::App& program, Console& console) {
  const auto arguments = std::make_shared<BenchArguments>();
  BenchPlan& plan = arguments->plan;
  CLI::App& command = add_command(program, console, "bench", "Time traversal alone, by layout, form and kind of ray");
  add_names(
      command, "--bvh", names_of(TreeLayout{}), [&plan](TreeLayout layout) { plan.layouts.insert(layout); },
      "BVH layouts, separated by commas (default: all)")
      ->delimiter(',')
      ->take_all();
  add_choice<TreeBuilder>(command, "--builder", plan.builder, "BVH builder (default auto, which is sbvh here)");
  add_count(command, "--repeats", plan.repeats, "Timed launches of each layout and form (default 9)");
  add_scene_options(command, arguments->scene);
  command.get_option("--spp")->description(
      "Rays of each kind per pixel (default: 8 million in all on a GPU, fewer on the CPU)");
  add_device_options(command, arguments->device);
  command.callback([arguments, &console] { run(*arguments, console); });
}

}  // namespace warpath::cli
