// Writing and reading EXR and PFM.
#include "host/system/files.h"

#include <algorithm>
#include <csignal>
#include <random>

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputFile.h>
#include <ImfMultiPartOutputFile.h>
#include <ImfOutputPart.h>
#include <ImfPartType.h>
#include <ImfStandardAttributes.h>
#include <ImfTiledOutputPart.h>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <sys/resource.h>

#include <warpath/denoise.h>
#include <warpath/error.h>
#include <warpath/layers.h>
#include <warpath/merge.h>

#include "host/image/exr/read_exr.h"
#include "host/image/read.h"
#include "test/image/made_images.h"
#include "test/support/scratch_folder.h"

namespace warpath::test {
namespace {

using namespace std::string_literals;

Image checkpoint() {
  const auto value = [](int x, int y, int channel, std::uint64_t sample) {
    return 1e5 * scramble(x, y, channel, sample) - 3e4;
  };
  Image image = expose_film(33, 19, {{0, 2000}, {2500, 4000}}, value, {"R", "G", "B", "Z", "Albedo.R", "A"});
  image.left = 5;
  image.top = 40;
  image.frame_width = 64;
  image.frame_height = 80;
  Provenance& provenance = *image.provenance;
  provenance.seed = 0xFFFFFFFFFFFFFFFF;
  provenance.launch = "persistent, bvh4";
  provenance.settings = {{"env", "sky \"é\"\n.exr"}, {"clamp", ""}};
  provenance.planned_samples = 5'000'000'000;
  provenance.render_seconds = 0.1;
  for (int at = 0; at < 16; ++at) provenance.world_to_camera[at] = static_cast<float>(at);
  return image;
}

struct ForeignPart {
  std::string name;
  std::vector<std::string> channels;  // channel i of part p holds 100 p + 10 i + the pixel's index
};

// Four by two pixels, off the origin.
void write_foreign(const std::filesystem::path& file, const std::vector<ForeignPart>& parts, bool half_tiles = false) {
  const Imath::Box2i window({-3, 10}, {0, 11});
  const Imf::PixelType type = half_tiles ? Imf::HALF : Imf::FLOAT;
  std::vector<Imf::Header> headers;
  for (const ForeignPart& part : parts) {
    Imf::Header& header = headers.emplace_back(Imath::Box2i({-5, 1}, {14, 30}), window);
    if (!part.name.empty()) header.setName(part.name);
    header.setType(half_tiles ? Imf::TILEDIMAGE : Imf::SCANLINEIMAGE);
    if (half_tiles) header.setTileDescription({3, 3});
    header.insert("samplesPerPixel", Imf::IntAttribute(4));
    for (const std::string& channel : part.channels) header.channels().insert(channel, Imf::Channel(type));
  }
  Imf::MultiPartOutputFile exr(file.c_str(), headers.data(), static_cast<int>(headers.size()));
  for (int part = 0; part < exr.parts(); ++part) {
    std::vector<float> floats(8 * parts[part].channels.size());
    for (int at = 0; at < std::ssize(floats); ++at) floats[at] = 100 * part + at + 2 * (at - at % 8) / 8.0F;
    const std::vector<Imath::half> halves(floats.begin(), floats.end());
    Imf::FrameBuffer buffer;
    for (std::size_t at = 0; at < parts[part].channels.size(); ++at) {
      const void* values = half_tiles ? static_cast<const void*>(&halves[8 * at]) : &floats[8 * at];
      buffer.insert(parts[part].channels[at], Imf::Slice::Make(type, values, window));
    }
    if (half_tiles) {
      Imf::TiledOutputPart output(exr, part);
      output.setFrameBuffer(buffer);
      output.writeTiles(0, 1, 0, 0);
    } else {
      Imf::OutputPart output(exr, part);
      output.setFrameBuffer(buffer);
      output.writePixels(2);
    }
  }
}

std::array<float, 3> last_pixel(const Image& image) {
  return {image.find("R")->values.back(), image.find("G")->values.back(), image.find("B")->values.back()};
}

// Overwrites the start of the value of the first attribute that begins with `name_and_type`.
std::string with_attribute(std::string bytes, const std::string& name_and_type, const std::string& value) {
  return bytes.replace(bytes.find(name_and_type) + name_and_type.size() + 5, value.size(), value);
}

// Makes writes past that many bytes of a file fail, as on a full disk.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit limit{bytes, before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~FileSizeLimit() {
    setrlimit(RLIMIT_FSIZE, &before_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  void (*handler_)(int);
  rlimit before_{};
};

}  // namespace

TEST_CASE("An EXR keeps every bit of the pixels, the sums and the provenance") {
  const ScratchFolder folder;
  const Image written = checkpoint();
  write_exr(written, folder / "a.exr");
  const Image read = read_image(folder / "a.exr");

  CHECK(std::tie(read.width, read.height, read.left, read.top, read.frame_width, read.frame_height) ==
        std::tuple(33U, 19U, 5, 40, 64U, 80U));
  REQUIRE(read.channels.size() == written.channels.size());
  for (const Channel& channel : written.channels) CHECK(read.find(channel.name)->values == channel.values);
  CHECK(read.sums->channels == written.sums->channels);
  CHECK(read.sums->words == written.sums->words);
  const auto fields = [](const Provenance& of) {
    return std::tie(of.build, of.device, of.arithmetic, of.launch, of.seed, of.scene_hash, of.settings,
                    of.planned_samples, of.jobs, of.render_seconds, of.world_to_camera);
  };
  CHECK(fields(*read.provenance) == fields(*written.provenance));
  CHECK(read.format_version == 1);

  const Image colour = read_colour(folder / "a.exr");
  CHECK(colour.channels.size() == 7);
  CHECK((colour.provenance && !colour.sums));
}

TEST_CASE("A reader that knows nothing of parts finds the picture and the usual attributes") {
  const ScratchFolder folder;
  write_exr(checkpoint(), folder / "a.exr");
  const Imf::InputFile file((folder / "a.exr").c_str());
  const Imf::Header& header = file.header();
  CHECK(header.channels().findChannel("R")->type == Imf::FLOAT);
  CHECK(header.typedAttribute<Imf::IntAttribute>("samplesPerPixel").value() == 5);
  CHECK(header.typedAttribute<Imf::FloatAttribute>("renderTimeSeconds").value() == 0.1F);
  CHECK(Imf::chromaticities(header).red.x == 0.64F);
  CHECK(Imf::worldToCamera(header).translation() == Imath::V3f(3, 7, 11));
}

TEST_CASE("A newer format shows its picture, and is refused by name for merging") {
  const ScratchFolder folder;
  write_exr(checkpoint(), folder / "a.exr");
  const std::string bytes = with_attribute(read_file(folder / "a.exr"), "warpath:formatVersion\0int"s, "\2");
  const Image image = read_image(folder.write("b.exr", bytes));
  CHECK(pixel_hash(image) == pixel_hash(checkpoint()));
  CHECK_THROWS_WITH(require_sums(image, "b.exr"), says("b.exr: it is in version 2"));
}

TEST_CASE("A full disk is an error at any byte, and the old file stays whole") {
  const ScratchFolder folder;
  const Image image = checkpoint();
  write_exr(image, folder / "a.exr");
  const std::string before = read_file(folder / "a.exr");
  const std::size_t room = GENERATE_COPY(0UL, 100UL, before.size() / 2, before.size() - 1);
  std::optional<Error> error;
  try {
    const FileSizeLimit limit(room);
    write_exr(image, folder / "a.exr");
  } catch (const Error& caught) {
    error = caught;
  }
  REQUIRE(error);
  CHECK(error->kind() == Error::Kind::system);
  CHECK_THAT(error->what(), says("a.exr") && says("File too large"));
  CHECK(read_file(folder / "a.exr") == before);
  CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 1);
}

TEST_CASE("Other programs' layouts give the picture") {
  const ScratchFolder folder;
  const bool half_tiles = GENERATE(false, true);
  const auto read = [&](const std::vector<ForeignPart>& parts, const std::string& layer = {}) {
    write_foreign(folder / "a.exr", parts, half_tiles);
    return read_colour(folder / "a.exr", layer);
  };
  using Pixel = std::array<float, 3>;

  const Image plain = read({{"", {"R", "G", "B"}}});
  CHECK(last_pixel(plain) == Pixel{7, 17, 27});
  CHECK(std::tie(plain.width, plain.left, plain.top, plain.frame_width) == std::tuple(4U, 2, 9, 20U));
  CHECK(!plain.provenance);
  CHECK(last_pixel(read({{"", {"A", "Y"}}})) == Pixel{17, 17, 17});
  CHECK(last_pixel(read({{"", {"rgb.blue", "rgb.green", "rgb.red"}}})) == Pixel{27, 17, 7});
  CHECK(last_pixel(read({{"depth", {"Z"}}, {"main", {"R", "G", "B"}}})) == Pixel{107, 117, 127});
  CHECK(last_pixel(read({{"albedo", {"R", "G", "B"}}, {"beauty", {"R", "G", "B"}}})) == Pixel{107, 117, 127});
  CHECK(read({{"", {"R", "G", "B", "Variance.R", "Variance.G", "Variance.B"}}}).find("MeanVariance.G")->values[0] ==
        10);

  const ForeignPart blender{
      "", {"View.AO.R", "View.AO.G", "View.AO.B", "View.Combined.R", "View.Combined.G", "View.Combined.B"}};
  CHECK(last_pixel(read({blender})) == Pixel{37, 47, 57});
  CHECK(last_pixel(read({blender}, "View.AO")) == Pixel{7, 17, 27});
  for (const char* name : {"view.ao", "AO"}) CHECK(last_pixel(read({blender}, name)) == Pixel{7, 17, 27});
  CHECK_THROWS_WITH(read({blender}, "Mist"), says("in a layer named Mist"));

  CHECK_THROWS_WITH(read({{"", {"R", "G", "Albedo.R", "Albedo.G", "Albedo.B"}}}), says("no channel B"));
  CHECK_THROWS_WITH(read({{"", {"N.X", "N.Y", "N.Z", "Albedo.R", "Albedo.G", "Albedo.B"}}}), says("no R, G and B"));
  CHECK_THROWS_WITH(read({{"", {"a.R", "a.G", "a.B", "b.R", "b.G", "b.B"}}}), says("any of the layers a, b"));
}

TEST_CASE("PFM is read in both byte orders, from the bottom row") {
  const std::string one_two = "\0\0\x80\x3f\0\0\0\x40"s;
  CHECK(decode_pfm("Pf\n1 2\n-1.0\n" + one_two, "a").find("B")->values == std::vector<float>{2, 1});
  CHECK(decode_pfm("Pf\r\n2 1\r\n-4\r\n" + one_two, "a").find("G")->values == std::vector<float>{4, 8});
  const ScratchFolder folder;
  CHECK(last_pixel(read_image(folder.write("a.pfm", "PF 1 1 1\n\x3f\x80\0\0\x40\0\0\0\x40\x40\0\0"s))) ==
        std::array<float, 3>{1, 2, 3});
  CHECK_THROWS_WITH(decode_pfm("PF\n1 1\n-1\n" + one_two, "a"), says("a: it is cut short"));
  CHECK_THROWS_WITH(decode_pfm("PF\n1 1\n-1", "a"), says("header is damaged"));
  CHECK_THROWS_WITH(decode_pfm("PF\n-1 1\n-1\n", "a"), says("its size is -1x1"));
  CHECK_THROWS_WITH(read_image(folder.write("pointer.exr", "version https://git-lfs.github.com/spec/v1\n")),
                    says("git lfs pull"));
  CHECK_THROWS_WITH(decode_pfm("PF\n4294967296 4294967296\n-1\n", "a"), says("268435456 pixels"));
}

TEST_CASE("Missing, foreign, oversized and damaged files are errors that name the file") {
  const ScratchFolder folder;
  CHECK_THROWS_WITH(read_image(folder / "none.exr"), says("none.exr") && says("No such file"));
  CHECK_THROWS_WITH(read_image(folder.path()), says("directory"));
  CHECK_THROWS_WITH(read_image(folder.write("empty.exr", "")), says("empty.exr: the file is empty"));
  CHECK_THROWS_WITH(read_image(folder.write("a.exr", "\x89PNG\r\n")), says("give an EXR or a PFM"));

  write_exr(checkpoint(), folder / "good.exr");
  const std::string good = read_file(folder / "good.exr");
  const auto read = [&](const std::string& bytes) { return read_image(folder.write("bad.exr", bytes)); };
  CHECK_THROWS_WITH(read(with_attribute(good, "warpath:jobRanges\0string"s, "x")), says("jobRanges is missing or"));
  CHECK_THROWS_WITH(read(with_attribute(good, "warpath:sumHash\0string"s, "x")), says("checksum"));
  CHECK_THROWS_WITH(read(with_attribute(good, "dataWindow\0box2i"s, "\0\0\0\xf0"s)), says("268435456 pixels"));
  for (std::size_t size = 4; size < good.size(); size += 1 + size / 3) {
    CHECK_THROWS_WITH(read(good.substr(0, size)), says("bad.exr: "));
  }
  CHECK_THROWS_WITH(read(good.substr(0, good.size() - 1)), says("bad.exr: "));
  CHECK_THROWS_WITH(decode_exr_bitmap(good.substr(0, 9000), "cut"), says("cut: "));

  std::mt19937 random(2);
  int refused = 0;
  for (int trial = 0; trial < 200; ++trial) {
    std::string bytes = good;
    bytes[random() % 4000] = static_cast<char>(random());
    try {
      const Image image = read(bytes);
      REQUIRE(image.find("B")->values.size() == std::size_t{image.width} * image.height);
    } catch (const Error&) {
      ++refused;
    }
  }
  CHECK(refused > 50);
}

TEST_CASE("Any layer of another program's file is found by its name, and can guide the denoiser") {
  const ScratchFolder folder;
  const std::filesystem::path file = folder / "a.exr";
  write_foreign(file, {{"",
                        {"View.Combined.R", "View.Combined.G", "View.Combined.B", "View.Depth.Z", "View.Normal.X",
                         "View.Normal.Y", "View.Normal.Z", "View.IndexOB.X", "View.Mist.Z", "Far.Mist.Z",
                         "View.Denoising Albedo.R", "View.Denoising Albedo.G", "View.Denoising Albedo.B"}}});
  const auto found = [&](const std::string& name) {
    const ImageLayer layer = read_layer(file, name);
    return std::tuple(default_mapping(layer), layer.image.channels.size(), layer.image.channels.back().values[0]);
  };
  using enum LayerMapping;
  CHECK(found("") == std::tuple(colour, 3, 20));
  CHECK(found("depth") == std::tuple(depth, 1, 30));
  CHECK(found("View.Normal") == std::tuple(normal, 3, 60));
  CHECK(found("normal.y") == std::tuple(normal, 1, 50));
  CHECK(found("IndexOB") == std::tuple(ids, 1, 70));
  CHECK(found("Far.Mist") == std::tuple(linear, 1, 90));
  CHECK(found("Denoising Albedo") == std::tuple(albedo, 3, 120));
  CHECK_THROWS_WITH(found("mist"), says("any of the layers Far.Mist, View.Mist"));
  CHECK_THROWS_WITH(found("Z"), says("View.Depth, View.IndexOB"));

  const NoisyImage noisy = read_noisy_image(file, {.albedo = "Denoising Albedo", .normal = "Normal"});
  CHECK((noisy.image.find("Albedo.G")->values[0] == 110 && noisy.image.find("N.X")->values[0] == 40));
  CHECK(noisy.warnings.empty());
  CHECK_THAT(read_noisy_image(file).warnings.at(0), says("has no albedo"));
  CHECK_THROWS_WITH(read_noisy_image(file, {.albedo = "depth"}), says("View.Depth cannot be a guide"));

  write_foreign(file, {{"beauty", {"R", "G", "B"}}, {"depth", {"Y"}}, {"motion", {"X", "Y"}}}, true);
  CHECK(found("depth") == std::tuple(depth, 3, 100));
  CHECK(found("motion") == std::tuple(linear, 2, 210));
  write_foreign(file, {{"", {"Z"}}});
  CHECK(found("") == std::tuple(depth, 1, 0));
}

}  // namespace warpath::test
