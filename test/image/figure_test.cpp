// Several tests against one reference, their figure, layers as pictures, fireflies and the denoiser's guides.
#include <cmath>
#include <set>

#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <pugixml.hpp>

#include <warpath/denoise.h>
#include <warpath/figure.h>
#include <warpath/layers.h>

#include "host/image/fireflies.h"
#include "host/image/window.h"
#include "test/image/made_images.h"
#include "test/support/scratch_folder.h"

namespace warpath::test {
namespace {

using Catch::Approx;
using Bytes = std::vector<std::uint8_t>;
using Texts = std::vector<std::string>;

double ramp(double x, double y, int channel) { return 0.2 + 0.1 * channel + 0.02 * x + 0.01 * y; }

Image film(int width, int height, std::uint64_t samples, const SampleFormula& value) {
  return expose_film(width, height, {{0, samples * width * height}}, value);
}

// An unbiased estimate of the ramp times `gain`, with `factor` pixels to each of a 24x16 frame. Its seed is given as 0.
Image noisy_ramp(int factor, std::uint64_t samples, std::uint64_t stream, double gain = 1) {
  return film(24 * factor, 16 * factor, samples, [&](int x, int y, int channel, std::uint64_t sample) {
    return gain * ramp((x + 0.5) / factor, (y + 0.5) / factor, channel) *
           (0.5 + scramble(x, y, channel, (stream << 20) + sample));
  });
}

Image flat(int width, int height, double value) {
  return paint(width, height, [&](int, int, int) { return value; });
}

// Grey at 0.25, but for a square of 8 pixels a side.
Image blotted(int left, int top, double value) {
  return paint(48, 32,
               [&](int x, int y, int) { return x >= left && x < left + 8 && y >= top && y < top + 8 ? value : 0.25; });
}

ComparisonSet blotted_set() {
  return compare_all({{"runs/one.exr", blotted(3, 5, 0.75)}, {"runs/two.exr", blotted(30, 20, 0.5)}},
                     {{"ref.exr", flat(48, 32, 0.25)}});
}

Texts texts_at(const pugi::xml_document& svg, const char* path) {
  Texts texts;
  for (const pugi::xpath_node& found : svg.select_nodes(path))
    texts.push_back(pugi::xpath_query("string(.)").evaluate_string(found));
  return texts;
}

pugi::xml_document load_svg(const std::filesystem::path& file) {
  pugi::xml_document svg;
  REQUIRE(svg.load_file(file.c_str()));
  return svg;
}

LayerPicture show(const std::vector<Channel>& channels, const std::string& name, const LayerView& view = {}) {
  const Image image{.width = static_cast<std::uint32_t>(channels[0].values.size()), .height = 1, .channels = channels};
  return show_layer(layer_of(image, name), view);
}

Bytes reds(const LayerPicture& shown) {
  Bytes bytes;
  for (std::size_t at = 0; at < shown.picture.texels.size(); at += 3) bytes.push_back(shown.picture.texels[at]);
  return bytes;
}

double squared_error(const std::vector<float>& values, const std::vector<float>& truth) {
  double sum = 0;
  for (std::size_t at = 0; at < values.size(); ++at) sum += std::pow(values[at] - truth[at], 2);
  return sum;
}

}  // namespace

TEST_CASE("A reference of a whole multiple of the size is box-averaged, with its variance") {
  const Image large = noisy_ramp(3, 4, 1);
  const ComparisonSet set =
      compare_all({{"fair", noisy_ramp(1, 16, 2)}, {"bright", noisy_ramp(1, 16, 3, 1.03)}}, {{"large", large}});
  const Image& small = set.references[0].image;
  for (const auto& [name, weight] : {std::pair("G", 9), std::pair("MeanVariance.G", 81)}) {
    double sum = 0;
    for (int at = 0; at < 9; ++at) sum += large.find(name)->values[(6 + at / 3) * 72 + 15 + at % 3];
    CHECK(small.find(name)->values[2 * 24 + 5] == Approx(sum / weight));
  }
  CHECK(samples_per_pixel(small) == 36);
  CHECK(set.comparisons[0].verdict == Verdict::noise);
  CHECK(set.comparisons[1].verdict == Verdict::different);
  CHECK(set.warnings.empty());

  const NamedImage test = set.tests[0];
  CHECK(compare_all({test}, {{"one sample", noisy_ramp(2, 1, 1)}}).comparisons[0].verdict == Verdict::unknown);
  Image blurred = large;
  blurred.provenance->settings["filter"] = "gaussian";
  CHECK_THAT(compare_all({test}, {{"large", blurred}}).warnings.at(0), says("`Settings::filter` box"));
  CHECK_THROWS_WITH(compare_all({test}, {{"odd", flat(48, 48, 1)}}), says("fair is 24x16 and odd is 48x48"));
  CHECK_THROWS_WITH(compare_all({test}, {{"tiny", flat(12, 8, 1)}}), says("a whole multiple"));
  CHECK_THROWS_WITH(compare_all({test, {"large", large}}, {test}), says("render the tests at one size"));
}

TEST_CASE("Windows are measured in the frame, and keep what is known of the samples") {
  const Image whole = noisy_ramp(1, 8, 1);
  const Image part = crop_image(whole, {4, 2, 16, 12});
  const Image inner = crop_image(part, {6, 3, 9, 8});
  CHECK(inner.find("B")->values[9 + 2] == whole.find("B")->values[4 * 24 + 8]);
  CHECK((samples_per_pixel(inner) == 8 && describe_window(inner) == "6,3,9,8" && inner.frame_width == 24));
  for (const Crop window : {Crop{3, 2, 4, 4}, Crop{4, 2, 17, 1}, Crop{5, 5, 0, 1}, Crop{UINT32_MAX, 5, 6, 1}})
    CHECK_THROWS_WITH(crop_image(part, window), says("holds the pixels 4,2,16,12"));

  CHECK(compare_all({{"part", part}}, {{"whole", whole}}).comparisons[0].verdict == Verdict::identical);
  CHECK(compare_all({{"part", part}}, {{"large", noisy_ramp(2, 8, 2)}}).comparisons[0].verdict == Verdict::noise);
  const ComparisonSet shared = compare_all({{"a", whole}}, {{"b", noisy_ramp(1, 4, 1)}}, {}, Crop{0, 0, 9, 9});
  CHECK_THAT(shared.comparisons[0].message, says("share samples 0-3"));
  CHECK_THROWS_WITH(compare_all({{"part", part}, {"whole", whole}}, {{"ref", whole}}), says("lies in both"));
  CHECK_THROWS_WITH(compare_all({{"whole", whole}}, {{"part", part}}), says("whole needs 0,0,24,16"));
}

TEST_CASE("A figure's insets go where the errors are, and show each image at the reference's exposure") {
  const ComparisonSet set = blotted_set();
  const Figure figure = plan_figure(set, {.metric = ErrorMetric::rmse});
  CHECK(figure.labels == Texts{"one", "two", "Reference"});
  CHECK(figure.display.exposure == 2);
  REQUIRE(figure.insets.size() == 2);
  CHECK(std::set{describe_window(figure.insets[0].window), describe_window(figure.insets[1].window)} ==
        std::set<std::string>{"3,5,8,8", "30,20,8,8"});

  const ScratchFolder folder;
  const std::string label = "<b>'Ours' & \xE5\x85\x89 \"{0}\", with a name that needs a second line</b>";
  const FigureOptions options{
      {label, "bad \xFF\xEF\xBF\xBF", "Truth"}, {{3, 5, 8, 8}, {26, 20, 16, 8}}, {}, ErrorMetric::mae};
  write_figure_svg(set, plan_figure(set, options), folder / "a.svg");
  const pugi::xml_document svg = load_svg(folder / "a.svg");
  const Texts labels = texts_at(svg, "//text[@class='label']");
  CHECK((labels.at(0) == label && labels.at(1).ends_with("\uFFFD") && labels.at(2) == "Truth"));
  CHECK(svg.select_nodes("//text[@class='label'][1]/tspan").size() > 1);
  CHECK(texts_at(svg, "//text[@class='score']") == Texts{"0.500", "0", "0", "0.125", "0.0208", "0.0104"});
  CHECK(texts_at(svg, "//text[@font-weight='bold']") == Texts{"0", "0", "0.0104"});

  // After the overview come the rows. Where a test equals the reference, so do their pictures.
  const Texts pictures = texts_at(svg, "//image/@*[name()='xlink:href']");
  REQUIRE(pictures.size() == 7);
  CHECK((pictures[1] != pictures[3] && pictures[2] == pictures[3]));
  CHECK((pictures[4] == pictures[6] && pictures[5] != pictures[6]));

  CHECK_THROWS_WITH(plan_figure(set, {.labels = {"one"}}), says("give 2, for the tests, or 3"));
  CHECK_THROWS_WITH(plan_figure(set, {.insets = {{44, 0, 8, 8}}}), says("`FigureOptions::insets` 44,0,8,8"));
  CHECK_THROWS_WITH(write_figure_svg(set, {}, folder / "a.svg"), says("plan_figure"));
  const ComparisonSet alike =
      compare_all({{"a/x.exr", flat(1, 1, 1)}, {"b/x.exr", flat(1, 1, NAN)}}, {{"r", flat(1, 1, 1)}});
  write_figure_svg(alike, plan_figure(alike), folder / "a.svg");
  CHECK(texts_at(load_svg(folder / "a.svg"), "//text[@class]") ==
        Texts{"a/x.exr", "b/x.exr", "Reference", "0", "n/a", "0", "n/a"});
}

TEST_CASE("Convergence runs share their axes, and a file that is no whole run is refused") {
  const ScratchFolder folder;
  const Texts files{folder / "slow.convergence.csv", folder / "a<b>&.csv"};
  write_convergence_csv(std::vector<ConvergencePoint>{{1, 1, 1, 1}, {10, 10, 1, 0.1}}, files[0]);
  write_convergence_csv(std::vector<ConvergencePoint>{{1, 10, 1, 0.1}, {10, 100, 0.1, 0.01}}, files[1]);
  const std::vector<ConvergenceRun> runs = read_convergence_runs(files);
  plot_convergence_runs(runs, folder / "a.svg");
  const pugi::xml_document svg = load_svg(folder / "a.svg");
  CHECK(texts_at(svg, "//g[@class='curve']/text") == Texts{"slow", "a<b>&"});
  CHECK(texts_at(svg, "//polyline/@points") ==
        Texts{"0.0,0.0 480.0,180.0 ", "0.0,180.0 480.0,360.0 ", "0.0,0.0 240.0,180.0 ", "240.0,180.0 480.0,360.0 "});
  plot_convergence_runs(runs, folder / "a.svg", ErrorMetric::rmse);
  CHECK(texts_at(load_svg(folder / "a.svg"), "//polyline/@points").at(0) == "0.0,0.0 480.0,0.0 ");

  const auto read = [&](const std::string& text) { return read_convergence_runs(Texts{folder.write("b.csv", text)}); };
  CHECK_THROWS_WITH(read("a,b,c,d\n1,2,3,4\n"), says("not a record of convergence"));
  CHECK_THROWS_WITH(read("seconds,samples_per_pixel,rmse,relmse\n1,1,1,1\n2,2,nan,nan\n"), says("line 3"));
  CHECK_THROWS_WITH(read_convergence_runs(files, Texts{"one"}), says("give 2"));
  CHECK_THROWS_WITH(plot_convergence_runs(std::vector(9, runs[0]), folder / "a.svg"), says("from 1 to 8"));
}

TEST_CASE("A convergence run that a spreadsheet saved again keeps its values") {
  const ScratchFolder folder;
  const auto read = [&](const std::string& text) {
    return read_convergence_runs(Texts{folder.write("a.csv", text)}).at(0).points;
  };
  for (const char* text :
       {"\xEF\xBB\xBFseconds,samples_per_pixel,rmse,relmse\r\n1,1,1,1\r\n0.5,1024,0.25,1.5E-05\r\n,,,\r\n",
        "\"seconds\",\"samples_per_pixel\",\"rmse\",\"relmse\"\r1,1,1,1\r\"0.5\",\"1024\",\"0.25\",\"1.5e-05\"",
        "sep=;\nseconds;samples_per_pixel;rmse;relmse\n1;1;1;1\n0,5;1024;0,25;1,5E-05\n",
        "Note\trelMSE\tRMSE\tSeconds\tsamples_per_pixel\na, b\t1\t1\t1\t1\n\n\t1.5e-05\t0.25\t 0.5\t1024\n"}) {
    CAPTURE(text);
    const std::vector<ConvergencePoint> points = read(text);
    REQUIRE(points.size() == 2);
    const auto [seconds, samples, rmse, relmse] = points[1];
    CHECK(std::array{seconds, samples, rmse, relmse} == std::array{0.5, 1024.0, 0.25, 1.5e-5});
  }
  const std::string header = "seconds,samples_per_pixel,rmse,relmse\r\n";
  CHECK(read(header + "\"0,5\",1,1,1").at(0).seconds == 0.5);
  CHECK_THROWS_WITH(read(header + "0.5,\"1,024\",1,1"), says("line 2: samples_per_pixel \"1,024\" has a comma"));
  CHECK_THROWS_WITH(read(header + "1,1,024,1,1"), says("more cells"));
  CHECK_THROWS_WITH(read(header), says("no rows"));
}

TEST_CASE("Each kind of layer is mapped in its own way") {
  const LayerPicture depth = show({{"GBuffer.depth", {2, 4, 0, 1e10F, INFINITY, 6}}}, "depth");
  CHECK(reds(depth) == Bytes{255, 147, 0, 0, 0, 38});
  CHECK(depth.ranges == std::vector<ValueRange>{{2, 6}});
  CHECK(reds(show({{"Z", {2, 4, 6}}}, "", {.range = {{4, 6}}})) == Bytes{255, 255, 38});
  const std::vector<Channel> normals{{"N.Z", {1, 0}}, {"N.X", {-1, NAN}}, {"N.Y", {0.5F, 0}}};
  CHECK(show(normals, "normal").picture.texels == Bytes{0, 191, 255, 255, 0, 255});
  CHECK(reds(show(normals, "N.Y")) == Bytes{191, 128});
  CHECK(show({{"Albedo.R", {0.5F}}, {"Albedo.G", {0}}, {"Albedo.B", {2}}}, "albedo").picture.texels ==
        Bytes{188, 0, 255});
  CHECK(reds(show({{"GBuffer.roughness", {0.2F, 0.6F}}}, "roughness")) == Bytes{51, 153});
  CHECK(reds(show({{"P.X", {100, 0, 104, 101}}, {"P.Y", {1, 0, 1, 1}}, {"P.Z", {1, 0, 2, 3}}}, "position")) ==
        Bytes{0, 0, 255, 64});

  const std::vector<float> variance{1e-6F, 1e-4F, 1e-2F, 0};
  const std::vector<Channel> noise{
      {"MeanVariance.R", variance}, {"MeanVariance.G", variance}, {"MeanVariance.B", variance}};
  const Bytes heat = reds(show(noise, "variance"));
  CHECK((heat[0] == 0 && heat[1] == Approx(178.5).margin(1) && heat[2] == 255 && heat[3] == 0));
  CHECK(show(noise, "variance", {.display = {.exposure = 0}}).mapping == LayerMapping::colour);
  CHECK_THROWS_WITH(show(noise, "variance", {.range = {{0, 1}}}), says("above 0"));
  CHECK_THROWS_WITH(show(normals, "N", {.range = {{0, 1}}}), says("only for"));
  CHECK_THROWS_WITH(show(normals, "N", {LayerMapping::normal, {.exposure = 0}}), says("`Display::exposure`"));
  CHECK_THROWS_WITH(show(normals, "depth"), says("no layer named depth (it has N)"));

  // As floats, the last two ids are one value.
  const Channel ids{"GBuffer.triangle", {0, 1, 2, 1, 0x1p25F, 0x1p25F}, {0, 1, 2, 1, 1U << 25, (1U << 25) + 1}};
  const Bytes texels = show({ids}, "triangle").picture.texels;
  const auto colour = [&](std::size_t pixel) { return Bytes(&texels[3 * pixel], &texels[3 * pixel] + 3); };
  CHECK((colour(0) == Bytes{0, 0, 0} && colour(1) == colour(3)));
  CHECK(std::set{colour(0), colour(1), colour(2), colour(4), colour(5)}.size() == 5);
}

TEST_CASE("A crop of a layer has the whole picture's bytes, and a zoom repeats them") {
  const ImageLayer layer = layer_of(noisy_ramp(1, 4, 1), GENERATE("", "variance", "G"));
  const Picture whole = show_layer(layer).picture;
  const Picture part = show_layer(layer, {.crop = Crop{17, 9, 4, 2}, .zoom = 3}).picture;
  REQUIRE(std::pair(part.width, part.height) == std::pair(12U, 6U));
  Bytes expected;
  for (int at = 0; at < 3 * 12 * 6; ++at)
    expected.push_back(whole.texels[3 * ((9 + at / 108) * 24 + 17 + at % 36 / 9) + at % 3]);
  CHECK(part.texels == expected);
  for (const std::uint32_t zoom : {0U, 1000U, UINT32_MAX})
    CHECK_THROWS_WITH(show_layer(layer, {.zoom = zoom}), says("`LayerView::zoom`"));
}

TEST_CASE("A firefly counts with its true error, and lamps, highlights and even noise do not count") {
  const Image one = film(
      8, 8, 16, [](int x, int y, int, std::uint64_t sample) { return x == 3 && y == 0 && sample == 5 ? 160.2 : 0.2; });
  const double plain = 100 / (10.2 * 10.2 + 0.01) / 64;
  CHECK(plain + firefly_relmse(one) == Approx(measure_convergence(one, flat(8, 8, 0.2)).relmse).epsilon(1e-4));

  const auto lamp_edge = [](int x, int, int, std::uint64_t sample) {
    return x < 4 || (x == 4 && sample == 0) ? 50 : 0.1;
  };
  const auto highlight = [](int x, int y, int, std::uint64_t sample) {
    return x == 3 && y == 3 && sample < 5 ? 50 : 0.1;
  };
  CHECK(firefly_relmse(film(8, 8, 16, lamp_edge)) == 0);
  CHECK(firefly_relmse(film(8, 8, 16, highlight)) == 0);
  CHECK(firefly_relmse(noisy_ramp(2, 2, 1)) == 0);
}

TEST_CASE("The denoiser cleans noisy guides and alpha, and leaves what is opaque or empty") {
  // A veil of half coverage between an empty strip and an opaque one, each sample of which hits it or misses.
  const auto coverage = [](int x) { return x < 12 ? 0 : x < 36 ? 0.5 : 1; };
  const Texts channels{"R", "G", "B", "A", "Albedo.R", "Albedo.G", "Albedo.B", "N.X", "N.Y", "N.Z"};
  const auto sample_of = [&](int x, int y, int channel, std::uint64_t sample) {
    constexpr std::array hit{0.5, 0.5, 0.5, 1.0, 0.5, 0.5, 0.5, 0.0, 0.0, 1.0};
    return scramble(x, y, 0, sample) < coverage(x) ? hit.at(channel) : 0;
  };
  Image image = expose_film(48, 32, {{0, 8UL * 48 * 32}}, sample_of, channels);
  const Image noisy = image;
  Denoiser(1).add_layer(image);
  for (const Channel& channel : noisy.channels) CHECK(image.find(channel.name)->values == channel.values);
  const Image truth = paint(48, 32, [&](int x, int, int channel) { return coverage(x) * (channel == 0 ? 0.5 : 1); });
  for (const auto& [name, true_name] : {std::pair("R", "R"), std::pair("A", "G")}) {
    const std::vector<float>& expected = truth.find(true_name)->values;
    CHECK(squared_error(image.find(std::string("Denoised.") + name)->values, expected) <
          squared_error(image.find(name)->values, expected) / 5);
  }
  const std::vector<float> alpha = denoised_picture(image).value().find("A")->values;
  CHECK(alpha == image.find("Denoised.A")->values);
  CHECK((alpha[16 * 48 + 8] == 0 && alpha[16 * 48 + 40] == 1));
}

TEST_CASE("The denoiser keeps the open sky up to a silhouette, but not the pixels that missed a fog by chance") {
  // From the left: a textured sky, a wall, and a fog before a black sky, which scatters a quarter of the samples.
  const Texts channels{"R", "G", "B", "Albedo.R", "Albedo.G", "Albedo.B", "N.X", "N.Y", "N.Z"};
  const auto sample_of = [](int x, int y, int channel, std::uint64_t sample) {
    if (x < 8) return channel < 3 ? scramble(x, y, 1, 0) : 0;
    const bool is_hit = x < 16 || scramble(x, y, 0, sample) < 0.25;
    return is_hit && channel != 6 && channel != 7 ? 1.0 : 0.0;
  };
  Image image = expose_film(64, 32, {{0, 4UL * 64 * 32}}, sample_of, channels);
  const std::vector<float> everywhere = Denoiser(1).denoise(image).find("R")->values;
  image.provenance->settings["aperture"] = "0";
  const std::vector<float> denoised = Denoiser(1).denoise(image).find("R")->values;
  const std::vector<float>& noisy = image.find("R")->values;
  for (std::size_t y = 8; y < 24; ++y) {
    for (std::size_t x = 0; x < 56; ++x) REQUIRE(denoised[64 * y + x] == (x < 8 ? noisy : everywhere)[64 * y + x]);
  }
}

}  // namespace warpath::test
