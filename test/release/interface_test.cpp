// A program written against the released headers. It uses every function, class, field and enumerator in them.
#include <cstdio>
#include <cstdlib>
#include <source_location>
#include <type_traits>

#include <warpath/warpath.h>

namespace {

using namespace warpath;
namespace fs = std::filesystem;
using std::nullopt;
using Strings = std::vector<std::string>;

// A function can be passed on, as to std::async, only while it has no overload.
static_assert(std::is_invocable_v<decltype(&load_scene), fs::path>);

const fs::path release = WARPATH_RELEASE;
int failures = 0;

void check(bool holds, std::source_location where = std::source_location::current()) {
  if (holds) return;
  std::fprintf(stderr, "%s:%u: the check failed\n", where.file_name(), where.line());
  ++failures;
}

template <typename Action>
bool throws(const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.kind() == Error::Kind::input && *error.what() != 0;
  }
  return false;
}

// Checks that these fields come first in the struct, and in this order, so that the release's designated and positional
// initialisers keep their meaning. A field put between two of them would leave a gap, or shift a type.
template <typename Struct, typename... Fields>
void starts_with(Fields Struct::*... members) {
  static_assert(std::is_aggregate_v<Struct>);
  const Struct blank{};
  const Struct positional{blank.*members...};
  std::size_t end = 0;
  const auto follows = [&]<typename Field>(const Field& field) {
    const std::size_t offset = reinterpret_cast<const char*>(&field) - reinterpret_cast<const char*>(&positional);
    check(offset == (end + alignof(Field) - 1) / alignof(Field) * alignof(Field));
    end = offset + sizeof(Field);
  };
  (follows(positional.*members), ...);
}

template <typename Enum>
void numbered_in_order(std::initializer_list<Enum> enumerators) {
  int number = 0;
  for (const Enum enumerator : enumerators) check(static_cast<int>(enumerator) == number++);
}

void check_enumerators() {
  numbered_in_order({RayKind::camera, RayKind::ambient_occlusion, RayKind::diffuse, RayKind::shadow});
  numbered_in_order({TraversalForm::plain, TraversalForm::persistent, TraversalForm::packet});
  numbered_in_order({Axis::scheduler, Axis::loop, Axis::bvh, Axis::builder, Axis::classic, Axis::stack, Axis::registers,
                     Axis::lanes, Axis::block, Axis::blocks_per_sm, Axis::threads, Axis::paths, Axis::batch,
                     Axis::refill, Axis::shade, Axis::leaf, Axis::triangle, Axis::shading_warps});
  numbered_in_order({Verdict::identical, Verdict::noise, Verdict::different, Verdict::unknown});
  numbered_in_order({DeviceChoice::Kind::automatic, DeviceChoice::Kind::cpu, DeviceChoice::Kind::cuda});
  numbered_in_order(
      {Scheduler::persistent, Scheduler::grid, Scheduler::wavefront, Scheduler::cooperative, Scheduler::exchange});
  numbered_in_order({Loop::while_while, Loop::if_if});
  numbered_in_order({TreeLayout::bvh2, TreeLayout::bvh4, TreeLayout::bvh8});
  numbered_in_order({StackPlace::local, StackPlace::shared});
  numbered_in_order({TreeBuilder::automatic, TreeBuilder::sbvh, TreeBuilder::sah, TreeBuilder::gpu});
  numbered_in_order({Error::Kind::input, Error::Kind::system});
  numbered_in_order({Peer::mitsuba, Peer::pbrt});
  numbered_in_order({ToneMap::neutral, ToneMap::aces, ToneMap::reinhard, ToneMap::linear});
  numbered_in_order({Ending::complete, Ending::time_limit, Ending::noise_target, Ending::cancelled});
  numbered_in_order({Wrap::repeat, Wrap::clamp, Wrap::mirror});
  numbered_in_order({AlphaMode::opaque, AlphaMode::mask, AlphaMode::blend});
  numbered_in_order({Light::Kind::point, Light::Kind::spot, Light::Kind::directional});
  numbered_in_order({PixelFilter::box, PixelFilter::gaussian, PixelFilter::blackman_harris});
  numbered_in_order({Layer::albedo, Layer::normal, Layer::depth, Layer::position, Layer::alpha});
  numbered_in_order({SweepPoint::Status::not_measured, SweepPoint::Status::measured, SweepPoint::Status::cannot_launch,
                     SweepPoint::Status::other_pixels});
  numbered_in_order({Sweep::Ending::running, Sweep::Ending::complete, Sweep::Ending::time_limit,
                     Sweep::Ending::cancelled, Sweep::Ending::failed});
}

void check_scene_fields() {
  starts_with(&Bitmap::name, &Bitmap::width, &Bitmap::height, &Bitmap::texels);
  starts_with(&Transform::rows);
  starts_with(&Texture::bitmap, &Texture::wrap_u, &Texture::wrap_v, &Texture::nearest, &Texture::uv_set,
              &Texture::uv_transform);
  starts_with(&Material::name, &Material::base_color, &Material::alpha, &Material::base_color_texture,
              &Material::alpha_mode, &Material::alpha_cutoff, &Material::metallic, &Material::roughness,
              &Material::metallic_roughness_texture, &Material::normal_texture, &Material::normal_scale,
              &Material::emission, &Material::emission_texture, &Material::double_sided, &Material::unlit,
              &Material::ior, &Material::specular, &Material::specular_color, &Material::specular_texture,
              &Material::specular_color_texture, &Material::transmission, &Material::transmission_texture,
              &Material::solid, &Material::attenuation_color, &Material::attenuation_distance, &Material::clearcoat,
              &Material::clearcoat_roughness, &Material::clearcoat_texture, &Material::clearcoat_roughness_texture,
              &Material::clearcoat_normal_texture, &Material::clearcoat_normal_scale, &Material::sheen_color,
              &Material::sheen_roughness, &Material::sheen_color_texture, &Material::sheen_roughness_texture,
              &Material::anisotropy, &Material::anisotropy_rotation, &Material::anisotropy_texture);
  starts_with(&Primitive::triangles, &Primitive::positions, &Primitive::normals, &Primitive::tangents, &Primitive::uvs,
              &Primitive::colors, &Primitive::material);
  starts_with(&Mesh::name, &Mesh::primitives);
  starts_with(&Instance::mesh, &Instance::to_world);
  starts_with(&Light::name, &Light::kind, &Light::intensity, &Light::position, &Light::direction, &Light::inner_cone,
              &Light::outer_cone, &Light::range);
  starts_with(&Camera::name, &Camera::eye, &Camera::forward, &Camera::up, &Camera::fov, &Camera::aspect,
              &Camera::orthographic_height);
  starts_with(&Scene::meshes, &Scene::instances, &Scene::materials, &Scene::bitmaps, &Scene::lights, &Scene::cameras,
              &Scene::texture_files, &Scene::generator, &Scene::warnings);
  starts_with(&Lighting::sky_map, &Lighting::sky_radiance, &Lighting::sky_scale, &Lighting::sky_rotation,
              &Lighting::light_scale);
  starts_with(&Crop::left, &Crop::top, &Crop::width, &Crop::height);
  starts_with(&Settings::width, &Settings::height, &Settings::crop, &Settings::camera, &Settings::aperture,
              &Settings::focus_distance, &Settings::filter, &Settings::seed, &Settings::max_bounces, &Settings::clamp,
              &Settings::single_scatter, &Settings::transparent, &Settings::layers);
  starts_with(&Staging::size, &Staging::camera, &Staging::eye, &Staging::target, &Staging::up, &Staging::fov,
              &Staging::orthographic_height, &Staging::focus_distance, &Staging::z_up, &Staging::orbit, &Staging::zoom,
              &Staging::ground, &Staging::sky_file, &Staging::sky_radiance);
  starts_with(&Tour::all_cameras, &Tour::cameras, &Tour::turntable);
  starts_with(&TourView::number, &TourView::settings);
  starts_with(&Exported::file, &Exported::warnings);
}

void check_render_fields() {
  starts_with(&Gpu::index, &Gpu::name, &Gpu::compute_capability, &Gpu::sms, &Gpu::threads_per_sm, &Gpu::blocks_per_sm,
              &Gpu::registers_per_sm, &Gpu::shared_bytes_per_sm, &Gpu::memory_bytes, &Gpu::watchdog, &Gpu::problem);
  starts_with(&GpuList::gpus, &GpuList::driver_cuda_version, &GpuList::problem);
  starts_with(&DeviceChoice::kind, &DeviceChoice::index, &DeviceChoice::threads, &DeviceChoice::exact,
              &DeviceChoice::several, &DeviceChoice::all, &DeviceChoice::max_memory, &DeviceChoice::team);
  starts_with(&Tuning::scheduler, &Tuning::loop, &Tuning::layout, &Tuning::builder, &Tuning::classic, &Tuning::block,
              &Tuning::blocks_per_sm, &Tuning::registers, &Tuning::stack, &Tuning::threads, &Tuning::paths,
              &Tuning::batch, &Tuning::lanes, &Tuning::refill, &Tuning::shade, &Tuning::leaf, &Tuning::triangle,
              &Tuning::shading_warps);
  starts_with(&LaunchReport::scheduler, &LaunchReport::loop, &LaunchReport::layout, &LaunchReport::builder,
              &LaunchReport::kernel, &LaunchReport::sms, &LaunchReport::block, &LaunchReport::blocks_per_sm,
              &LaunchReport::registers, &LaunchReport::stack, &LaunchReport::spill_bytes, &LaunchReport::shared_bytes,
              &LaunchReport::occupancy, &LaunchReport::limiter, &LaunchReport::calculator_block, &LaunchReport::paths,
              &LaunchReport::batch, &LaunchReport::lanes, &LaunchReport::refill, &LaunchReport::shade,
              &LaunchReport::leaf, &LaunchReport::triangle, &LaunchReport::shading_warps);
  starts_with(&Progress::samples, &Progress::rays, &Progress::seconds, &Progress::fraction);
  starts_with(&Plan::samples, &Plan::shard, &Plan::shards, &Plan::time_limit, &Plan::noise_target, &Plan::resume,
              &Plan::resume_name, &Plan::keep_sums, &Plan::tuning, &Plan::benchmark, &Plan::on_progress,
              &Plan::cancelled, &Plan::checkpoint_every, &Plan::on_checkpoint, &Plan::on_doubling, &Plan::on_warning);
  starts_with(&Rendering::image, &Rendering::ending, &Rendering::noise, &Rendering::samples, &Rendering::rays,
              &Rendering::launches, &Rendering::longest_launch_seconds, &Rendering::launch, &Rendering::build_seconds,
              &Rendering::upload_seconds, &Rendering::render_seconds, &Rendering::geometry_bytes,
              &Rendering::peak_device_bytes, &Rendering::warnings, &Rendering::samples_by_device,
              &Rendering::samples_by_rank);
  starts_with(&Trial::launch, &Trial::samples, &Trial::rays, &Trial::seconds, &Trial::idle_tail, &Trial::pixel_hash);
  starts_with(&LaneUse::nodes, &LaneUse::triangles, &LaneUse::traversal, &LaneUse::shading);
}

void check_image_fields() {
  starts_with(&JobRange::begin, &JobRange::end);
  starts_with(&Provenance::build, &Provenance::device, &Provenance::arithmetic, &Provenance::launch, &Provenance::seed,
              &Provenance::scene_hash, &Provenance::settings, &Provenance::planned_samples, &Provenance::jobs,
              &Provenance::render_seconds, &Provenance::world_to_camera);
  starts_with(&FilmSums::channels, &FilmSums::words);
  starts_with(&Channel::name, &Channel::values);
  starts_with(&Image::width, &Image::height, &Image::left, &Image::top, &Image::frame_width, &Image::frame_height,
              &Image::channels, &Image::provenance, &Image::sums, &Image::format_version);
  starts_with(&Display::exposure, &Display::tone_map);
  starts_with(&Merged::image, &Merged::missing, &Merged::warnings);
  starts_with(&NamedImage::name, &NamedImage::image);
  starts_with(&CompareOptions::flip, &CompareOptions::reference_converged, &CompareOptions::tolerances);
  starts_with(&Place::x, &Place::y, &Place::channel);
  starts_with(&Metrics::rmse, &Metrics::relmse, &Metrics::mae, &Metrics::psnr, &Metrics::max_abs, &Metrics::worst,
              &Metrics::mean_ratio, &Metrics::flip, &Metrics::non_finite, &Metrics::first_non_finite);
  starts_with(&Region::corner, &Region::width, &Region::height, &Region::test_mean, &Region::reference_mean);
  starts_with(&Evidence::p_value, &Evidence::region, &Evidence::detectable_bias, &Evidence::detectable_tile_bias);
  starts_with(&Comparison::verdict, &Comparison::message, &Comparison::metrics, &Comparison::evidence,
              &Comparison::warnings);
  starts_with(&ConvergencePoint::seconds, &ConvergencePoint::samples_per_pixel, &ConvergencePoint::rmse,
              &ConvergencePoint::relmse);
}

void check_tuning_fields() {
  starts_with(&BenchPlan::samples, &BenchPlan::layouts, &BenchPlan::builder, &BenchPlan::repeats,
              &BenchPlan::on_progress);
  starts_with(&BenchResult::layout, &BenchResult::form, &BenchResult::mrays_per_s, &BenchResult::noise,
              &BenchResult::nodes_per_ray, &BenchResult::triangles_per_ray, &BenchResult::registers,
              &BenchResult::checksum);
  starts_with(&BenchRays::kind, &BenchRays::count, &BenchRays::hits, &BenchRays::results);
  starts_with(&BenchBuild::layout, &BenchBuild::seconds, &BenchBuild::upload_seconds, &BenchBuild::bytes);
  starts_with(&BenchReport::device, &BenchReport::triangles, &BenchReport::builder, &BenchReport::kinds,
              &BenchReport::notes, &BenchReport::builds);
  starts_with(&ProfileKey::device, &ProfileKey::build, &ProfileKey::kernel, &ProfileKey::exact);
  starts_with(&ProfileEntry::key, &ProfileEntry::choices);
  starts_with(&ProfileUse::choices, &ProfileUse::used, &ProfileUse::note);
  starts_with(&Machine::device, &Machine::is_gpu, &Machine::driver, &Machine::max_sm_megahertz);
  starts_with(&Clocks::sm_megahertz, &Clocks::memory_megahertz, &Clocks::throttling);
  starts_with(&SweepPoint::choices, &SweepPoint::settings, &SweepPoint::status, &SweepPoint::reason,
              &SweepPoint::launch, &SweepPoint::seconds, &SweepPoint::last_trial, &SweepPoint::msamples_per_s,
              &SweepPoint::mrays_per_s, &SweepPoint::noise, &SweepPoint::lanes);
  starts_with(&HeatMap::Cell::column, &HeatMap::Cell::row, &HeatMap::Cell::point);
  starts_with(&HeatMap::across, &HeatMap::down, &HeatMap::cells);
  starts_with(&Sweep::machine, &Sweep::scene, &Sweep::command, &Sweep::samples, &Sweep::points, &Sweep::heat_map,
              &Sweep::calculator, &Sweep::clocks, &Sweep::ending, &Sweep::failure, &Sweep::seconds,
              &Sweep::build_seconds);
  starts_with(&SweepPlan::axes, &SweepPlan::samples, &SweepPlan::time_limit, &SweepPlan::scene, &SweepPlan::command,
              &SweepPlan::on_progress, &SweepPlan::cancelled);
}

Scene hand_made_scene() {
  Scene scene;
  const Primitive triangle{.triangles = {{0, 1, 2}}, .positions = {{-1, -1, 0}, {1, -1, 0}, {0, 1, 0}}, .material = 0};
  scene.meshes.push_back(Mesh{"triangle", {triangle}});
  scene.instances.push_back(Instance{0, Transform{}});
  scene.bitmaps.push_back(Bitmap{"white", 1, 1, std::vector<std::uint8_t>(4, 255)});
  const Texture texture{0, Wrap::clamp, Wrap::mirror, true, 0, {1, 0, 0, 0, 1, 0}};
  scene.materials.push_back({.name = "grey", .base_color = {0.5F, 0.5F, 0.5F}, .base_color_texture = texture});
  scene.lights.push_back(Light{"lamp", Light::Kind::point, Float3{1, 1, 1}, {0, 0, 2}});
  scene.cameras.push_back(Camera{"front", Double3{0, 0, 3}, {0, 0, -1}, {0, 1, 0}, 40, 0, 0});
  static_assert(sizeof(Float2) + sizeof(Float4) == 24);
  return scene;
}

// The scene and settings of stored/emitter.exr.
struct Job {
  Scene scene = load_scene(release / "scenes/emitter.gltf");
  Lighting lighting;
  Settings settings;
  DeviceChoice cpu{DeviceChoice::Kind::cpu, nullopt, 1};
  Strings notes = stage(Staging{.size = {{8, 6}}}, scene, lighting, settings);
};

void use_scenes(const fs::path& folder) {
  Scene scene = hand_made_scene();
  Lighting lighting{load_bitmap(release / "scenes/sky.pfm"), {0, 0, 0}, 1, 0, 1};
  Settings settings{4, 4, Crop{0, 0, 2, 2}};
  validate(settings);
  check(throws([] { validate(Settings{.width = Settings::max_side + 1}); }));
  check(Settings::max_pixels > Settings::most_bounces && Tour::max_frames >= 100000);

  const Tour tour{.turntable = 3};
  std::vector<TourView> views;
  stage(Staging{.size = {{4, 4}}, .ground = true}, tour, scene, lighting, settings, views);
  check(tour.is_given() && views.size() == 3 && views[2].number == 2);
  check(fs::exists(export_scene(scene, lighting, settings, 1, Peer::pbrt, folder / "pbrt").file));

  Renderer renderer(std::move(scene), lighting, StartingDevices(DeviceChoice{.kind = DeviceChoice::Kind::cpu}));
  check(mean_radiance(renderer.render(views[1].settings).image) > 0);
  static_assert(std::is_move_constructible_v<StartingDevices> && std::is_move_assignable_v<Renderer>);
}

Image use_renderer(const Job& job) {
  Renderer first(job.scene, job.lighting);
  Renderer renderer(std::move(first));
  check(!renderer.device_name().empty() && !renderer.fallback_reason().empty() && renderer.triangles() == 6);

  const Image half = read_image(release / "stored/emitter.exr");
  std::uint64_t reported = 0;
  const Plan plan{.samples = 4,
                  .resume = &half,
                  .keep_sums = true,
                  .tuning = {.layout = TreeLayout::bvh2},
                  .on_progress = [&](const Progress& progress) { reported = progress.samples; },
                  .cancelled = [] { return false; },
                  .on_checkpoint = [](const Image&) {},
                  .on_doubling = [](const Image&) {},
                  .on_warning = [](const std::string&) {}};
  validate(plan);
  check(throws([] { validate(Plan{Plan::max_samples + 1}); }));
  const Rendering rendering = renderer.render(job.settings, plan);
  check(rendering.ending == Ending::complete && rendering.samples == 96 && reported == 96);
  check(pixel_hash(rendering.image) == pixel_hash(read_colour(release / "stored/finished.exr")));

  const LaunchReport launch = renderer.resolve(job.settings, Tuning{Scheduler::persistent, Loop::if_if});
  check(choices_of(launch, false).at(Axis::loop) == static_cast<int>(Loop::if_if));
  check(renderer.register_caps(job.settings, {}).empty() && !renderer.count_lanes(job.settings, {}, 1));
  // The checkpoint went on with the release's sampling, and a new render has today's.
  check(renderer.time_trial(job.settings, {}, 4).pixel_hash == pixel_hash(renderer.render(job.settings, {4}).image));
  return rendering.image;
}

void use_images(const Image& whole, const fs::path& folder) {
  const Image first = read_image(release / "stored/emitter.exr");
  const Image second = read_image(release / "stored/emitter-rest.exr");
  require_sums(first, "first");
  check(require_same_render(first, second, "first", "second").empty());
  Merger merger;
  merger.add(first, "first");
  merger.add(second, "second");
  Merged merged = std::move(merger).finish();
  develop(merged.image);
  check(pixel_hash(merged.image) == pixel_hash(whole) && samples_per_pixel(merged.image) == 4);
  check(merged.image.provenance->jobs[0] == JobRange{0, 192} && merged.image.find("G") != nullptr);

  write_exr(whole, folder / "whole.exr");
  check(pixel_hash(read_colour(folder / "whole.exr", "")) == pixel_hash(whole));
  write_png(whole, folder / "whole.png");
  check(write_png(whole, folder / "whole.png", Display{2, ToneMap::aces}) == 2);

  const NamedImage test{"test", whole};
  const std::vector<NamedImage> references{{"reference", merged.image}};
  const Comparison comparison = compare(test, references);
  check(name_of(comparison.verdict) == "identical" && !tabulate(comparison).empty());
  check(!compare(test, references, CompareOptions{false, true, {{"rmse", 1}}}).metrics.flip);
  write_heat_map(test, references, folder / "heat.png");
  write_comparison_page(test, references, comparison, folder / "page.html");

  const std::vector<ConvergencePoint> points{measure_convergence(first, whole), {1, 4, 0.5, 0.25}};
  write_convergence_csv(points, folder / "error.csv");
  check(read_convergence_csv(folder / "error.csv").at(1).relmse == 0.25);
  write_convergence_plot(points, folder / "error.svg");
}

void use_denoiser() {
  Image image = read_image(release / "stored/layers.exr");
  check(!denoised_picture(image));
  std::optional<Denoiser> denoiser;
  try {
    denoiser = Denoiser(1);
  } catch (const Error&) {
    return;  // Its library is optional.
  }
  denoiser->add_layer(image);
  check(denoised_picture(image).has_value());
}

void use_choices(const fs::path& folder) {
  check(all_axes().size() >= 18 && name_of(Axis::blocks_per_sm) == "blocks-per-sm" && max_sweep_points >= 4096);
  check(spell(Axis::bvh, value_names(Axis::bvh).at("bvh8")) == "bvh8");
  check(read_values(Axis::refill, "1,8:16:8") == std::vector{1, 8, 16});
  const Choices choices{{Axis::bvh, 0}, {Axis::refill, 16}};
  check(choices_of(tuning_of(choices)) == choices && options_of(choices) == "--bvh bvh2 --refill 16");

  const Names<Layer> layers = names_of(Layer{});
  check(layers.at("depth") == Layer::depth && name_of(PixelFilter::blackman_harris) == "blackman-harris");
  check(name_of(Scheduler::exchange) == "exchange" && name_of(StackPlace::shared) == "shared");
  check(name_of(Loop::if_if) == "if-if" && name_of(TreeLayout::bvh8) == "bvh8");
  check(name_of(TreeBuilder::automatic) == "auto" && name_of(RayKind::ambient_occlusion) == "ambient-occlusion");
  check(name_of(TraversalForm::packet) == "packet");

  const fs::path file = folder / "profile.json";
  fs::copy_file(release / "stored/profile.json", file);
  const ProfileEntry released = read_profile(file).at(0);
  const ProfileUse use = apply_profile(file, true, released.key, {}, [](const Tuning&) {});
  check(use.used && use.choices == released.choices);
  require_savable(file);
  save_profile(file, {ProfileKey{"another device", build_name(), "matte", false}, choices});
  check(read_profile(file).size() == 2 && default_profile_file().value_or(file).filename() == "profile.json");
}

// Fails to compile if Testbed gains a pure virtual function.
class OwnTestbed : public Testbed {
 public:
  explicit OwnTestbed(std::unique_ptr<Testbed> real) : real_(std::move(real)) {}

  Machine machine() override { return real_->machine(); }
  LaunchReport resolve(const Tuning& tuning) override { return real_->resolve(tuning); }
  std::vector<int> register_caps(const Tuning& tuning) override { return real_->register_caps(tuning); }
  Trial time_trial(const Tuning& tuning, std::uint64_t samples) override { return real_->time_trial(tuning, samples); }
  std::optional<LaneUse> count_lanes(const Tuning& tuning, std::uint64_t samples) override {
    return real_->count_lanes(tuning, samples);
  }
  std::optional<Clocks> read_clocks() override { return real_->read_clocks(); }
  double now() override { return real_->now(); }

 private:
  std::unique_ptr<Testbed> real_;
};

void use_sweep_and_bench(const Job& job) {
  Renderer renderer(job.scene, job.lighting, job.cpu);
  OwnTestbed testbed(open_testbed(renderer, job.settings, gpu_for(job.cpu)));
  const SweepPlan plan{{{Axis::bvh, {0, 1}}}, 1, nullopt, "emitter.gltf", {"warpath", "render"}, [](const Sweep&) {}};
  validate(plan);
  const Sweep sweep = run_sweep(testbed, plan);
  const SweepPoint& best = *fastest(sweep);
  check(best.measured() && tied(best, best) && fastest(sweep, {{Axis::bvh, 0}}) != nullptr && fault_of(sweep).empty());
  check(command_of(sweep, best).starts_with("warpath render") && !findings_of(sweep).empty());
  check(!sweep_table(sweep).empty());
  for (std::string (*const write)(const Sweep&) : {&sweep_json, &sweep_csv, &sweep_html, &sweep_svg}) {
    check(!write(sweep).empty());
  }

  const BenchPlan rays{.samples = 1, .layouts = {TreeLayout::bvh4}, .repeats = 3, .on_progress = [](RayKind) {}};
  const BenchReport report = bench(job.scene, job.lighting, job.settings, job.cpu, rays);
  require_same_hits(report);
  check(report.kinds.at(0).count == 48 && BenchPlan::max_rays >= 1U << 26);
  static_assert(requires { bench(job.scene, job.lighting, job.settings, job.cpu); });
}

class OneRank : public Team {
 public:
  int rank() const override { return 0; }
  int size() const override { return 1; }
  int rank_on_node() const override { return 0; }
  Strings gather(const std::string& message) override { return {message}; }
  void sum(std::span<std::uint64_t> /*words*/) override {}
};

void use_devices(const Job& job) {
  const Image whole = Renderer(job.scene, job.lighting, {DeviceChoice::Kind::cpu}).render(job.settings, {4}).image;
  check(list_gpus().gpus.empty() && cpu_threads() > 0);
  const auto team = std::make_shared<OneRank>();
  together(team.get(), [&] { check(leads(team.get()) && share(team.get(), "hello") == Strings{"hello"}); });
  std::shared_ptr<Team> (*volatile const join)() = &join_mpi;
  check(join != nullptr);

  const DeviceChoice two{.exact = true, .several = {DeviceChoice::the_cpu, DeviceChoice::the_cpu}, .team = team};
  check(pixel_hash(Renderer(job.scene, job.lighting, two).render(job.settings, {4}).image) == pixel_hash(whole));
  const std::runtime_error& error = Error("failed", Error::Kind::system);
  check(error.what() == std::string(Error("failed").what()));
}

}  // namespace

int main() {
  std::string folder = fs::temp_directory_path() / "warpath-release-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) return 1;
  check_enumerators();
  check_scene_fields();
  check_render_fields();
  check_image_fields();
  check_tuning_fields();
  use_scenes(folder);
  const Job job;
  const Image whole = use_renderer(job);
  use_images(whole, folder);
  use_denoiser();
  use_choices(folder);
  use_sweep_and_bench(job);
  use_devices(job);
  fs::remove_all(folder);
  return failures == 0 ? 0 : 1;
}
