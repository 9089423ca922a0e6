// The compare, plot, merge and tonemap commands, and the pages of comparisons in a browser.
#include <cmath>

#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <nlohmann/json.hpp>

#include "host/system/files.h"
#include "test/cli/browser.h"
#include "test/cli/program.h"

namespace warpath::test {
namespace {

using Catch::Approx;
using Catch::Matchers::ContainsSubstring;

void render(const ScratchFolder& folder, const std::string& output, const Words& options) {
  REQUIRE(run(folder, render_box() + Words{"--spp=24", "-o", output} + options).status == 0);
}

// One row of grey pixels.
void write_pfm(const ScratchFolder& folder, const std::string& name, const std::vector<float>& values) {
  folder.write(name, "Pf " + std::to_string(values.size()) + " 1 -1\n" +
                         std::string(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float)));
}

// Works the controls as a reader would, and leaves what it saw in the page.
constexpr std::string_view probe = R"html(<script>
const set = (id, value) => { byId(id).value = value; byId(id).dispatchEvent(new Event('input')); };
const shade = id => byId(id).getContext('2d').getImageData(1, 0, 1, 1).data[0];
onload = () => {
  const seen = {name: byId('test-name').textContent, title: document.title, metrics: byId('metrics').innerText,
                italics: document.querySelectorAll('i').length, heat_width: byId('heat').naturalWidth,
                links: document.querySelectorAll('[href], [src]:not([src^="data:"])').length};
  set('exposure', 0);
  seen.plain = [shade('test'), shade('reference')];
  set('exposure', 1);
  seen.doubled = [shade('test'), shade('reference')];
  set('wipe', 25);
  seen.clip = getComputedStyle(byId('test')).clipPath;
  seen.heat = [getComputedStyle(byId('heat')).visibility];
  byId('show-heat').click();
  seen.heat.push(getComputedStyle(byId('heat')).visibility);
  document.documentElement.innerHTML = '<script type="text/plain">' + JSON.stringify(seen) + '<\/script>';
};
</script>)html";

constexpr std::string_view figure_probe = R"html(<script>
const all = query => [...document.querySelectorAll(query)];
const visible = () => all('#stage img').filter(image => image.offsetHeight > 0).map(image => image.id).join();
onload = () => {
  const seen = {labels: all('svg .label').map(label => label.textContent), cell: all('#metrics td')[0].textContent,
                widest: Math.max(...all('svg .label').map(label => label.getBBox().width)), italics: all('i').length,
                widths: all('#stage img').map(image => image.naturalWidth), shown: [visible()]};
  for (const control of [all('[name=image]')[1], all('#show-heat')[0], all('[name=image]')[2]]) {
    control.click();
    seen.shown.push(visible());
  }
  document.documentElement.innerHTML = '<script type="text/plain">' + JSON.stringify(seen) + '<\/script>';
};
</script>)html";

}  // namespace

TEST_CASE("compare gives each verdict its exit status") {
  const ScratchFolder folder;
  render(folder, "a.exr", {"--seed=1"});
  render(folder, "b.exr", {"--seed=2"});
  render(folder, "direct.exr", {"--seed=3", "--max-bounces=1"});
  render(folder, "part.exr", {"--seed=1", "--shard=0/2"});
  const auto verdict = [&](const std::string& file) {
    const Outcome ended = run(folder, {"compare", file, "a.exr", "--json"});
    return nlohmann::json::parse(ended.out).at("verdict").get<std::string>() + " " + std::to_string(ended.status);
  };
  CHECK(verdict("a.exr") == "identical 0");
  CHECK(verdict("b.exr") == "noise 0");
  CHECK(verdict("direct.exr") == "different 1");
  CHECK(verdict("part.exr") == "unknown 1");
  CHECK_THAT(run(folder, {"compare", "b.exr", "a.exr"}).out, ContainsSubstring("Detectable bias"));
}

TEST_CASE("A verdict's advice names the option, also in a page") {
  const ScratchFolder folder;
  render(folder, "a.exr", {});
  render(folder, "b.exr", {"--spp=8"});
  for (const Words& reference : {Words{"a.exr"}, Words{"--reference=a.exr"}}) {
    const Words command = Words{"compare", "b.exr", "--html=page.html"} + reference;
    CHECK_THAT(run(folder, command).out, ContainsSubstring("with another --seed"));
    CHECK_THAT(read_file(folder / "page.html"), ContainsSubstring("with another --seed"));
  }
}

TEST_CASE("compare reports the metrics, obeys tolerances and refuses what it cannot do") {
  const ScratchFolder folder;
  write_pfm(folder, "test.pfm", {1, 1.5F});
  write_pfm(folder, "ref.pfm", {1, 1});
  write_pfm(folder, "nan.pfm", {1, std::nanf("")});
  write_pfm(folder, "wide.pfm", {1, 1, 1});
  const nlohmann::json json =
      nlohmann::json::parse(run(folder, {"compare", "test.pfm", "ref.pfm", "--json", "--heatmap=heat.png"}).out);
  CHECK(json.at("rmse") == Approx(std::sqrt(0.125)));
  CHECK(json.at("relmse") == Approx(0.125 / 1.01));
  CHECK(json.at("psnr") == Approx(9.0309));
  CHECK((json.at("mae") == 0.25 && json.at("max_abs") == 0.5 && json.at("mean_ratio") == 1.25));
  CHECK(json.at("worst_pixel").at("x") == 1);
  CHECK(json.at("flip") > 0);
  CHECK(read_file(folder / "heat.png").starts_with("\x89PNG"));
  CHECK(!run(folder, {"compare", "test.pfm", "ref.pfm", "--json", "--no-flip", "--tolerance=mae=1"})
             .json()
             .contains("flip"));

  CHECK(run(folder, {"compare", "--tolerance", "mae=0.3", "test.pfm", "ref.pfm"}).status == 0);
  CHECK(run(folder, {"compare", "test.pfm", "ref.pfm", "--tolerance=mae=0.3", "--tolerance=rmse=0.3"}).status == 1);
  const Outcome broken = run(folder, {"compare", "nan.pfm", "ref.pfm", "--tolerance=mae=9"});
  CHECK(broken.status == 1);
  CHECK_THAT(broken.out, ContainsSubstring("NaN in R at 1,0"));

  CHECK(run(folder, {"compare", "wide.pfm", "ref.pfm"}).refused_for("wide.pfm is 3x1 and ref.pfm is 2x1"));
  CHECK(run(folder, {"compare", "test.pfm", "ref.pfm", "--tolerance=0.1"}).refused_for("METRIC=X"));
  CHECK(run(folder, {"compare", "--heatmap", "wide.pfm", "test.pfm", "ref.pfm"}).refused_for("ends in .png"));
}

TEST_CASE("merge joins shards to the unbroken render's bits, and tonemap shows them as render does") {
  const ScratchFolder folder;
  render(folder, "whole.exr", {"-o", "whole.png"});
  for (const std::string shard : {"0", "1", "2"}) render(folder, shard + ".exr", {"--shard=" + shard + "/3"});
  const Outcome gap = run(folder, {"merge", "2.exr", "0.exr", "-o", "merged.exr", "--json"});
  CHECK(gap.json().at("missing") == R"([{"begin": 8, "end": 16}])"_json);
  CHECK_THAT(gap.err, ContainsSubstring("samples 8-15 are missing"));
  CHECK(run(folder, {"merge", "merged.exr", "0.exr", "-o", "merged.exr"}).refused_for("overlap in samples 0-7"));
  CHECK(run(folder, {"merge", "whole.exr", "-o", "merged.exr"}).refused_for("holds no exact sums"));
  REQUIRE(run(folder, {"merge", "-o", "merged.exr", "-o", "merged.png", "1.exr", "merged.exr"}).status == 0);
  CHECK(run(folder, {"compare", "merged.exr", "whole.exr", "--json"}).json().at("verdict") == "identical");
  CHECK(read_file(folder / "merged.png") == read_file(folder / "whole.png"));

  const auto shown = [&](Words options) {
    options.insert(options.begin(), {"tonemap", "merged.exr", "-o", "shown.png"});
    REQUIRE(run(folder, options).status == 0);
    return read_file(folder / "shown.png");
  };
  CHECK(shown({}) == read_file(folder / "whole.png"));
  CHECK(shown({"--exposure", "-1"}) != shown({}));
  CHECK(shown({"--tonemap", "aces"}) != shown({}));
  CHECK(run(folder, {"tonemap", "merged.exr", "-o", "merged.exr"}).refused_for("ends in .png"));
}

TEST_CASE("The comparison page works in a browser, and names in it stay text") {
  const ScratchFolder folder;
  const std::string name = "<i>'caf\xC3\xA9' &amp; \"{tea}\".pfm";
  write_pfm(folder, name, {0, 0.125F, 1});
  write_pfm(folder, "ref.pfm", {0, 0.25F, 1});
  REQUIRE(run(folder, {"compare", name, "ref.pfm", "--html", "page.html"}).status == 1);
  const std::string page = folder.write("probed.html", read_file(folder / "page.html") + std::string(probe));
  const std::optional<std::string> loaded = load_in_browser(page);
  if (!loaded) SKIP("chromium is not installed");
  const std::size_t first = loaded->find("{\"name\"");
  REQUIRE(first != std::string::npos);
  const auto seen = nlohmann::json::parse(loaded->substr(first, loaded->rfind('}') + 1 - first));
  CHECK(seen.at("name") == name);
  CHECK(seen.at("title") == "unknown: " + name);
  CHECK((seen.at("italics") == 0 && seen.at("links") == 0 && seen.at("heat_width") == 3));
  CHECK_THAT(seen.at("metrics").get<std::string>(), ContainsSubstring("RMSE\t0.072169"));
  CHECK(seen.at("plain") == "[99, 137]"_json);
  CHECK(seen.at("doubled") == "[137, 188]"_json);
  CHECK(seen.at("clip") == "inset(0px 75% 0px 0px)");
  CHECK(seen.at("heat") == R"(["hidden", "visible"])"_json);
}

TEST_CASE("compare takes several tests against a larger reference, and its page works in a browser") {
  const ScratchFolder folder;
  const std::string name = "<i>'a' &amp; \"{b}\".exr";
  render(folder, name, {"--size=24x16"});
  render(folder, "direct.exr", {"--size=24x16", "--max-bounces=1"});
  render(folder, "ref.exr", {"--size=48x32"});
  const Words both{"compare", name, "direct.exr", "--reference", "ref.exr", "--json"};
  const std::string label = "[Veach, 1997] <i>with direct light alone</i>";
  const Outcome ended = run(folder, both + Words{"--label", name, "--label", label, "--inset=2,4,10,8", "--inset",
                                                 "12,0,8,8", "--svg=a.svg", "--html=a.html", "--exposure=1"});
  CHECK(ended.status == 1);
  const auto json = nlohmann::json::parse(ended.out);
  const nlohmann::json& tests = json.at("tests");
  CHECK((json.at("exposure") == 1 && tests.at(0).at("file") == name && tests.at(1).at("label") == label));
  CHECK((tests.at(0).at("verdict") == "noise" && tests.at(1).at("verdict") == "different"));
  const nlohmann::json window = run(folder, {"compare", name, "ref.exr", "--crop=2,4,10,8", "--json"}).json();
  CHECK(window.at("relmse") == tests.at(0).at("insets").at(0).at("relmse"));
  CHECK(window.at("relmse") != tests.at(0).at("relmse"));
  folder.write("a.toml", "label = ['a, b', 'c']\ninset = ['2,4,10,8', '12,0,8,8']\nsvg = 'b.svg'");
  const auto configured = nlohmann::json::parse(run(folder, both + Words{"--config=a.toml"}).out).at("tests").at(0);
  CHECK((configured.at("label") == "a, b" && configured.at("insets") == tests.at(0).at("insets")));

  CHECK(run(folder, {"compare", name, "ref.exr"}).refused_for("render them at one size"));
  CHECK(run(folder, {"compare", name}).refused_for("references is required"));
  CHECK(run(folder, {"compare", name, "direct.exr", "ref.exr", "--svg=b.svg"}).refused_for("--reference"));
  CHECK(run(folder, both + Words{"--inset=0,0,4,4"}).refused_for("add --svg or --html"));
  CHECK(run(folder, both + Words{"--svg=b.svg", "--inset=20,0,8,8"}).refused_for("--inset 20,0,8,8"));
  CHECK(run(folder, both + Words{"--heatmap=a.png"}).refused_for("one test"));

  const std::optional<std::string> loaded =
      load_in_browser(folder.write("probed.html", read_file(folder / "a.html") + std::string(figure_probe)));
  if (!loaded) SKIP("chromium is not installed");
  const std::size_t first = loaded->find("{\"labels\"");
  REQUIRE(first != std::string::npos);
  const auto seen = nlohmann::json::parse(loaded->substr(first, loaded->rfind('}') + 1 - first));
  CHECK(seen.at("labels") == nlohmann::json{name, label, "Reference"});
  CHECK((seen.at("cell") == name + name && seen.at("italics") == 0));
  CHECK(seen.at("widest") < 170);
  CHECK(seen.at("widths") == "[24, 24, 24, 24, 24]"_json);
  CHECK(seen.at("shown") == R"(["image-0", "image-1", "heat-1", "image-2"])"_json);
}

TEST_CASE("plot draws what render recorded, and tonemap shows what it wrote") {
  const ScratchFolder folder;
  render(folder, "ref.exr", {"--size=12x8", "--seed=1", "--aov=normal,depth", "--gbuffer=depth,material"});
  render(folder, "a.exr", {"--size=12x8", "--reference=ref.exr"});
  const nlohmann::json runs = run(folder, {"plot", "a.convergence.csv", "-o", "a.svg", "--json"}).json().at("runs");
  CHECK((runs.at(0).at("label") == "a" && runs.at(0).at("samples_per_pixel") == 24));
  CHECK_THAT(read_file(folder / "a.svg"), ContainsSubstring(">relMSE<"));
  CHECK(run(folder, {"plot", "a.exr", "-o", "a.svg"}).refused_for("that --reference writes"));

  const Words show{"tonemap", "ref.exr", "-o", "a.png", "--json"};
  for (const auto& [layer, mapping] : std::map<std::string, std::string>{
           {"normal", "normal"}, {"Z", "depth"}, {"GBuffer.depth", "depth"}, {"material", "ids"}, {"variance", "log"}})
    CHECK(run(folder, show + Words{"--layer", layer}).json().at("mapping") == mapping);
  CHECK(run(folder, show + Words{"--layer=Z", "--as=linear", "--range=-1,9", "--crop=1,2,5,3", "--zoom=4"}).json() ==
        R"({"width": 20, "height": 12, "exposure": 0, "mapping": "linear", "ranges": [[-1, 9]]})"_json);
  REQUIRE(run(folder, {"tonemap", "-o", "b.png", "-o", "b.jpg", "ref.exr"}).status == 0);
  CHECK((exists(folder / "b.png") && exists(folder / "b.jpg")));
  CHECK(run(folder, show + Words{"--crop=8,0,5,3"}).refused_for("--crop 8,0,5,3"));
  CHECK(run(folder, show + Words{"--layer=uv"}).refused_for("GBuffer.material"));
}

}  // namespace warpath::test
