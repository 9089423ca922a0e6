#include "host/dataset/workers/parser.h"

#include <fmt/ranges.h>
#include <sys/resource.h>
#include <tbb/global_control.h>

#include <warpath/animation.h>
#include <warpath/error.h>

#include "host/dataset/sha256.h"
#include "host/dataset/workers/process.h"
#include "host/dataset/world_axes.h"
#include "host/export/ply.h"
#include "host/import/load.h"
#include "host/scene/animation/frames.h"
#include "host/scene/media.h"
#include "host/scene/transform.h"
#include "host/system/files.h"
#include "host/system/shared_bytes.h"

namespace warpath::dataset {
namespace {

namespace fs = std::filesystem;

// Each thread's stack counts towards the memory cap.
constexpr int max_threads = 8;

struct ParseJob {
  fs::path file;
  LoadOptions load;
  bool z_up = false, no_culling = false, keep_lights = false, clay = false, save_mesh = false, z_up_world = false;
  std::uint64_t memory = 0;
  int threads = 1;
  std::optional<Fog> fog;
  double mesh_time = 0;
};

// A model that the user named may be a link. Its own files then lie beside its target.
ParseJob job_for(const Asset& asset, const DatasetRequest& request, int threads) {
  fs::path file = asset.path;
  LoadOptions load = with_needed_clip(request.load, request.settings, request.frames);
  if (!load.confine && asset.root_length > 0) {
    load.confine = asset.path.substr(0, asset.root_length);
  } else if (!load.confine) {
    std::error_code error;
    const fs::path target = fs::canonical(file, error);
    if (fs::is_symlink(file, error) && lowercase_extension(target) == lowercase_extension(file)) file = target;
    load.confine = target.empty() ? "." : target.parent_path();
  }
  return {file,
          load,
          request.staging.z_up,
          request.staging.no_culling,
          request.keep_lights,
          request.clay,
          request.save_mesh,
          request.z_up_world,
          request.parser_memory,
          std::min(threads, max_threads),
          request.staging.fog,
          request.frames ? request.frames->first / request.settings.fps : request.settings.time};
}

std::optional<fs::path> target_outside_input(const Asset& asset) {
  std::error_code error;
  fs::path target = fs::canonical(asset.path, error);
  const fs::path root = fs::canonical(asset.path.substr(0, asset.root_length), error);
  if (target.empty() || root.empty() || std::ranges::mismatch(root, target).in1 == root.end()) return std::nullopt;
  return target;
}

// Neither the files' names nor the order of their reading counts.
void hash_files(const std::vector<fs::path>& files, ParsedAsset& parsed) {
  parsed.hash = parsed.sha256 = sha256(map_file(files.front()).view);
  std::set<std::string> others;
  for (const fs::path& file : std::set(files.begin(), files.end())) {
    if (file != files.front()) others.insert(sha256(map_file(file).view));
  }
  others.erase(parsed.sha256);
  if (!others.empty()) parsed.hash = sha256(fmt::format("{} {}", parsed.sha256, fmt::join(others, " ")));
}

void make_clay(Scene& scene) {
  for (Material& material : scene.materials) {
    if (material.null_surface) continue;
    material = {.name = material.name,
                .base_color = {0.5F, 0.5F, 0.5F},
                .metallic = 0,
                .specular = 0,
                .cull_back_faces = material.cull_back_faces};
  }
  for (Mesh& mesh : scene.meshes) {
    for (Primitive& primitive : mesh.primitives) primitive.colors.clear();
  }
  scene.bitmaps.clear();
}

std::string encode_mesh(const Scene& scene, bool z_up_world) {
  Primitive all;
  for (const Instance& instance : scene.instances) {
    const bool is_mirrored = determinant(instance.to_world) < 0;
    for (const Primitive& primitive : scene.meshes[instance.mesh].primitives) {
      const auto first = static_cast<std::uint32_t>(all.positions.size());
      for (const Float3& position : primitive.positions) {
        const Float3 placed = narrow(map_point(instance.to_world, widen(position)));
        all.positions.push_back(z_up_world ? to_z_up(placed) : placed);
      }
      for (const auto& [a, b, c] : primitive.triangles)
        all.triangles.push_back({first + a, first + (is_mirrored ? c : b), first + (is_mirrored ? b : c)});
    }
  }
  return exporting::encode_ply(all);
}

ParsedAsset parse(const ParseJob& job) {
  std::error_code error;
  if (const std::uintmax_t size = fs::file_size(job.file, error); !error && size > job.memory) throw std::bad_alloc();
  std::vector<fs::path> files;
  ParsedAsset parsed{.scene = load_scene_file(job.file, job.load, files).scene};
  hash_files(files, parsed);

  Scene& scene = parsed.scene;
  scene.cameras.clear();
  if (!job.keep_lights) scene.lights.clear();
  if (job.clay) make_clay(scene);
  // With a view and a sky given, staging only turns the model and sets its culling.
  Lighting lighting;
  Settings settings;
  stage({.z_up = job.z_up, .sky_radiance = Float3{}, .keep_view = true, .no_culling = job.no_culling}, scene, lighting,
        settings);
  parsed.bounds = bounding_box(scene);
  parsed.normalization = normalize_scene(scene);
  if (job.fog) add_fog(scene, *job.fog, bounding_box(scene));
  if (job.z_up_world) {
    parsed.bounds = {to_z_up(parsed.bounds.low), to_z_up(parsed.bounds.high)};
    std::swap(parsed.bounds.low[1], parsed.bounds.high[1]);
    parsed.normalization.offset = to_z_up(parsed.normalization.offset);
  }
  if (job.save_mesh) {
    parsed.mesh = scene.animation ? encode_mesh(scene_at(scene, job.mesh_time), job.z_up_world)
                                  : encode_mesh(scene, job.z_up_world);
  }
  return parsed;
}

ParsedAsset parse_or_explain(const ParseJob& job) {
  const std::string too_large =
      fmt::format("{}: it needs more than {} MiB to read; raise `DatasetRequest::parser_memory`, or simplify the model",
                  job.file.string(), job.memory >> 20);
  try {
    return parse(job);
  } catch (const std::bad_alloc&) {
    return {too_large};
  } catch (const std::exception& failure) {
    const bool is_memory = std::string_view(failure.what()).find("out of memory") != std::string_view::npos;
    return {is_memory ? too_large : failure.what()};
  }
}

}  // namespace

ParsedAsset parse_in_worker(const Asset& asset, const DatasetRequest& request, int threads) {
  if (const std::optional<fs::path> target = target_outside_input(asset); target && !request.load.confine) {
    return {fmt::format(
        "{}: it links to {}, outside its input folder; give `LoadOptions::confine` a folder that holds both",
        asset.path, target->string())};
  }
  WorkerProcess worker(request.program, Role::parse, asset.path);
  try {
    worker.channel().send(job_for(asset, request, threads), Timeout(request.timeout));
    return worker.channel().receive<ParsedAsset>(Timeout(request.timeout));
  } catch (const ChannelClosed& closed) {
    if (!closed.timed_out) return {fmt::format("{}: its parser {}", asset.path, worker.end())};
    return {
        fmt::format("{}: it was not read within {} s; raise `DatasetRequest::timeout`", asset.path, request.timeout)};
  }
}

void serve_parser(Channel& channel) {
  const auto job = channel.receive<ParseJob>();
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)  // a sanitizer reserves terabytes
  const rlimit cap{job.memory, job.memory};
  setrlimit(RLIMIT_DATA, &cap);
#endif
  const tbb::global_control threads(tbb::global_control::max_allowed_parallelism, job.threads);
  channel.send(parse_or_explain(job));
}

}  // namespace warpath::dataset
