// From a model's file to a picture, and checkpoints that version 0.1 made of the same file.
#include <fmt/ranges.h>

#include <warpath/request.h>

#include "test/import/inputs.h"
#include "test/support/scratch_folder.h"

namespace warpath::test {
namespace {

// A triangle that fills the view of its camera, from behind if that is turned.
Gltf filmed_triangle(const std::string& material, bool from_behind = false) {
  Gltf gltf;
  gltf.set("/materials/0", material).set("/nodes/0/children", "[1]");
  gltf.set("/cameras/0", R"({"type": "perspective", "perspective": {"yfov": 0.1, "znear": 0.1}})");
  return gltf.set("/nodes/1", from_behind
                                  ? R"({"camera": 0, "translation": [0.25, 0.25, -2], "rotation": [0, 1, 0, 0]})"
                                  : R"({"camera": 0, "translation": [0.25, 0.25, 2]})");
}

struct Job {
  explicit Job(const Files& files, const char* output = "a.exr") {
    for (const auto& [name, contents] : files) folder.write(name, contents);
    request.scene.file = folder / files.at(0).first;
    request.outputs = {(folder / output).string()};
  }

  RenderResult run(std::uint64_t samples) {
    request.plan.samples = samples;
    return render_to_files(context, request);
  }

  // Changes the record in the output.
  void edit(const std::function<void(Provenance&)>& change) const {
    Image image = read_image(request.outputs[0]);
    change(*image.provenance);
    write_exr(image, request.outputs[0]);
  }

  ScratchFolder folder;
  Context context{DeviceChoice{.kind = DeviceChoice::Kind::cpu, .threads = 1}};
  RenderRequest request{.scene = {.staging = {.size = {{4, 4}}}}, .use_profile = false};
};

std::string joined(const std::vector<std::string>& lines) { return fmt::to_string(fmt::join(lines, "\n")); }

TEST_CASE("The PNG of a wholly unlit model keeps its texels, unless a display setting is given") {
  Gltf gltf = filmed_triangle(R"({"extensions": {"KHR_materials_unlit": {}}})");
  gltf.set("/materials/0/pbrMetallicRoughness/baseColorTexture/index", gltf.texture(png(bytes({90, 60, 40, 255}))));
  gltf.set("@/attributes/TEXCOORD_0", gltf.floats("VEC2", {0, 0, 1, 0, 0, 1}));
  Job job(gltf.glb(), "a.png");
  const auto pixel = [&] {
    const auto texels = std::get<std::vector<std::uint8_t>>(load_bitmap(job.request.outputs[0]).texels);
    return std::array<int, 3>{texels[0], texels[1], texels[2]};
  };
  CHECK_THAT(joined(job.run(2).notes), says("unlit"));
  CHECK(pixel() == std::array{90, 60, 40});
  job.request.display.exposure = 1;
  job.run(2);
  CHECK(pixel()[0] > 100);
}

TEST_CASE("Automatic exposure shows the studio's walls darker than the model") {
  Job job(Files{{"a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"}}, "a.png");
  job.request.scene.staging = {.size = {{48, 36}}, .sky_preset = SkyPreset::studio};
  job.run(8);
  CHECK(std::get<std::vector<std::uint8_t>>(load_bitmap(job.request.outputs[0]).texels)[0] < 150);
}

TEST_CASE("Several cameras under automatic exposure get a note") {
  Job job(filmed_triangle("{}").set("/nodes/0/camera", "0").glb(), "a.png");
  job.request.scene.tour.all_cameras = true;
  CHECK_THAT(joined(job.run(1).notes), says("`Display::exposure`"));
  job.request.display.exposure = 0;
  CHECK_THAT(joined(job.run(1).notes), !says("`Display::exposure`"));
}

TEST_CASE("A clipping plane that hides geometry is an error under strict") {
  Job job(filmed_triangle("{}").set("/cameras/0/perspective/znear", "3").glb());
  CHECK_THAT(joined(job.run(1).warnings), says("near clipping plane"));
  job.request.scene.strict = true;
  CHECK_THROWS_WITH(job.run(1), says("near clipping plane"));
}

TEST_CASE("A checkpoint that was made without the sky goes on without it, twice") {
  Gltf gltf = filmed_triangle(R"({"emissiveFactor": [1, 1, 1], "emissiveTexture": {"index": 0}})");
  gltf.texture(png(bytes({1, 1, 1, 255})));
  Job job(gltf.set("@/attributes/TEXCOORD_0", gltf.floats("VEC2", {0, 0, 1, 0, 0, 1})).glb());
  CHECK_THAT(joined(job.run(1).notes), says("a neutral sky was added"));
  job.request.scene.staging.sky_radiance = Float3{};
  const std::string unbroken = job.run(6).views.at(0).pixel_hash;
  job.request.plan.keep_sums = true;
  job.run(2);
  job.request.scene.staging.sky_radiance.reset();
  job.request.resume = true;
  CHECK_THAT(joined(job.run(4).notes), says("was made without the neutral sky") && !says("was added"));
  CHECK(job.run(6).views.at(0).pixel_hash == unbroken);
}

TEST_CASE("A checkpoint that was made without culling or clipping goes on without them, twice") {
  Job job(filmed_triangle("{}", true).set("/cameras/0/perspective/zfar", "1").glb());
  const Staging own = job.request.scene.staging;
  job.request.scene.staging.no_culling = true;
  job.request.scene.staging.eye = {0.25, 0.25, -2};
  const std::string unbroken = job.run(6).views.at(0).pixel_hash;
  job.request.plan.keep_sums = true;
  job.run(2);
  job.request.scene.staging = own;
  job.request.resume = true;
  CHECK_THAT(joined(job.run(4).warnings), says("without back-face culling") && says("without clipping planes"));
  CHECK(job.run(6).views.at(0).pixel_hash == unbroken);

  job.request.resume = false;
  job.run(2);
  job.request.resume = true;
  job.request.scene.staging.no_culling = true;
  CHECK_THROWS_WITH(job.run(4), says("culling (on against unset)"));
}

TEST_CASE("A checkpoint of a file that is now imported differently is refused with that cause, and kept") {
  const std::string roof = "v -1 0 -1\nv 0 0 0\nv 0 1 0\nv 1 0 -1\nf 1 2 3\nf 2 4 3\n";
  Job job(Files{{"a.obj", roof}});
  job.request.resume = true;
  const std::string before = job.run(2).views.at(0).pixel_hash;
  job.folder.write("a.obj", "s 1\n" + roof);
  CHECK_THROWS_WITH(job.run(4), says("differ in scene"));
  job.edit([](Provenance& made) { made.build = "0.1.0+earlier"; });
  CHECK_THROWS_WITH(job.run(4), says("OBJ smoothing groups are applied") && says("0.1.0+earlier"));
  CHECK(pixel_hash(read_image(job.request.outputs[0])) == before);
}

}  // namespace
}  // namespace warpath::test
