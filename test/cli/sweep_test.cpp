// Real sweeps of the CPU, their page in a browser, and the profiles that they save.
#include <csignal>
#include <cstdlib>
#include <set>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <nlohmann/json.hpp>

#include "host/system/files.h"
#include "test/cli/browser.h"
#include "test/cli/program.h"

namespace warpath::test {
namespace {

using Catch::Matchers::ContainsSubstring;
using nlohmann::json;

const std::string box_scene = WARPATH_ASSETS "/cornell-box.gltf";

Words sweep_box() { return {"sweep", box_scene, "--size=24x20", "--spp=2"}; }

// As a user's shell runs it, with `folder` as the home.
json run_in_shell(const ScratchFolder& folder, const std::string& line) {
  const std::string whole = "cd '" + folder.path().string() +
                            "' && unset XDG_CONFIG_HOME && HOME=$PWD CUDA_VISIBLE_DEVICES= " + line +
                            " --json >out 2>err";
  const int status = std::system(whole.c_str());  // NOLINT(bugprone-command-processor): the shell is under test
  return Outcome{status, read_file(folder / "out"), read_file(folder / "err")}.json();
}

constexpr std::string_view sweep_probe = R"html(<script>
onload = () => {
  const all = query => [...document.querySelectorAll(query)];
  const inside = (part, whole) => part.width > 0 && part.left >= whole.left && part.right <= whole.right &&
                                  part.top >= whole.top && part.bottom <= whole.bottom;
  const frame = all('svg')[0].getBoundingClientRect();
  const seen = {heading: all('h1')[0].textContent, command: all('code').map(code => code.textContent),
                foreign: all('i, [href], [src]').length, dots: all('.curve circle').length,
                outside: all('svg circle, svg text').filter(mark => !inside(mark.getBoundingClientRect(), frame)).length,
                cells: all('#heat td').map(cell => getComputedStyle(cell).backgroundColor)};
  document.documentElement.innerHTML = '<script type="text/plain">' + JSON.stringify(seen) + '<\/script>';
};
</script>)html";

}  // namespace

TEST_CASE("With no axis and no GPU, sweep varies threads, layout and builder") {
  const ScratchFolder folder;
  const json report = run(folder, sweep_box() + Words{"--threads=2", "--json", "-o", "a.json", "-o", "a.csv"}).json();
  std::set<std::string> seen;
  for (const json& point : report.at("points")) {
    for (const char* axis : {"threads", "bvh", "builder"}) seen.insert(point.at(axis).dump());
    CHECK(point.at("pixel_hash") == report.at("default").at("pixel_hash"));
    CHECK((point.at("msamples_per_s") <= report.at("best").at("msamples_per_s") && point.at("noise") > 0));
  }
  CHECK(seen == std::set<std::string>{"1", "2", "\"bvh2\"", "\"bvh4\"", "\"bvh8\"", "\"sah\"", "\"sbvh\""});
  CHECK(json::parse(read_file(folder / "a.json")) == report);
  CHECK(std::ranges::count(read_file(folder / "a.csv"), '\n') == std::ssize(report.at("points")) + 1);
}

TEST_CASE("A point's command replays it, and a scene's name stays text there and in the page") {
  const ScratchFolder folder;
  const std::string name = "=<i>'caf\xC3\xA9' &amp; \"$HOME\" `x`.gltf";
  folder.write(name, read_file(box_scene));
  folder.write("view.toml", "eye = [-0.1, 1, 3]\ntarget = \"0,1,0\"\nground = true\nrefill = [1, 8]\n");
  const json report = run(folder, {"sweep", name, "--config=view.toml", "--size=16x12", "--spp=3", "--seed=4",
                                   "--seed=5", "--env=1,2,3", "--light=point:position=0,1,1",
                                   "--light=sun:direction=0,0,-1", "--single-scatter=false",
                                   "--scheduler=persistent,wavefront", "--threads=1:2:1", "--json", "-o", "a.html"})
                          .json();
  REQUIRE(report.at("points").size() == 9);
  const json& point = report.at("points").back();
  const json replay = run_in_shell(folder, point.at("command"));
  CHECK(replay.at("pixel_hash") == point.at("pixel_hash"));
  CHECK((replay.at("scheduler") == "wavefront" && replay.at("launch").at("refill") == 8));

  const auto loaded =
      load_in_browser(folder.write("probed.html", read_file(folder / "a.html") + std::string(sweep_probe)));
  if (!loaded) SKIP("chromium is not installed");
  const std::size_t first = loaded->find("{\"heading\"");
  REQUIRE(first != std::string::npos);
  const json seen = json::parse(loaded->substr(first, loaded->rfind('}') + 1 - first));
  CHECK(seen.at("heading") == "Sweep of " + name);
  CHECK(seen.at("command").at(0) == report.at("best").at("command"));
  CHECK((seen.at("foreign") == 0 && seen.at("dots") == 8 && seen.at("outside") == 0));
  CHECK(seen.at("cells").size() == 4);
  CHECK(std::ranges::count(seen.at("cells"), "rgba(0, 0, 0, 0)") == 0);
}

TEST_CASE("sweep refuses bad axes and outputs at once, and goes on past a point that cannot launch") {
  const ScratchFolder folder;
  folder.write("notes.json", "{}");
  for (const auto& [options, cause] : std::vector<std::pair<Words, std::string>>{
           {{"--refill=1:8"}, "FROM:TO:STEP"},
           {{"--refill=8:1:1"}, "FROM:TO:STEP"},
           {{"--refill=1,x"}, "cannot read \"x\""},
           {{"--paths=1:2000000000:1"}, "at most 4096"},
           {{"--refill=1:32:1", "--shade=1:32:1", "--leaf=1:32:1"}, "32768 points"},
           {{"--bvh=bvh2,bvh3"}, "choose from bvh2, bvh4, bvh8"},
           {{"--time-limit=0"}, "--time-limit"},
           {{"-o", "a.exr"}, "ends in .csv"},
           {{"--save"}, "HOME"},
           {{"--save", "notes.json"}, "not a warpath profile"},
           {{"--save", "a.json", "-o", "a.json"}, "also the profile"}}) {
    CHECK(run(folder, Words{"sweep", "missing.glb"} + options).refused_for(cause));
  }
  const Outcome ended = run(folder, sweep_box() + Words{"--refill=33,4"});
  CHECK(ended.status == 0);
  CHECK_THAT(ended.out, ContainsSubstring("--refill 33 cannot launch: ") && ContainsSubstring("\nBest: "));
}

TEST_CASE("An interrupted sweep keeps its results, and saves no profile") {
  const ScratchFolder folder;
  Program program(
      folder, {"sweep", box_scene, "--size=24x20", "--refill=1:32:1", "--leaf=1:8:1", "-o", "a.json", "--save=p.json"});
  program.wait_for(folder / "a.json");
  program.signal(SIGINT);
  CHECK(program.wait().status == 128 + SIGINT);
  const json report = json::parse(read_file(folder / "a.json"));
  CHECK((report.at("ending") == "interrupted" && report.at("best").at("msamples_per_s") > 0));
  CHECK(!exists(folder / "p.json"));
}

TEST_CASE("render uses a saved profile and says so, unless flags overrule it or it is stale") {
  const ScratchFolder folder;
  const std::string scene = " '" + box_scene + "' --size=8x8 --spp=1 ";
  const std::string file = ".config/warpath/profile.json";
  const auto save = [&](const std::string& options) {
    run_in_shell(folder, "'" WARPATH_PROGRAM "' sweep" + scene + "--builder=sah --save " + options);
    return json::parse(read_file(folder / file));
  };
  const auto render = [&](const std::string& options) {
    const json report = run_in_shell(folder, "'" WARPATH_PROGRAM "' render" + scene + "-o a.exr " + options);
    const json& launch = report.at("launch");
    return report.at("bvh").get<std::string>() + " " + launch.at("shade").dump() + " " + report.at("notes").dump();
  };
  const std::string untuned = render("");
  save("");
  save("--exact");
  json profile = save("");
  REQUIRE(profile.at("entries").size() == 2);
  CHECK((profile.at("version") == 1 && !profile["entries"][1].at("tuning").contains("builder")));

  profile["entries"][1]["tuning"] = {{"bvh", "bvh2"}, {"shade", 7}};
  folder.write(file, "\xEF\xBB\xBF" + profile.dump());
  CHECK_THAT(render(""), ContainsSubstring("bvh2 7 ") && ContainsSubstring("profile.json: --bvh bvh2 --shade 7"));
  CHECK(render("--bvh=bvh4").starts_with("bvh4 7 "));
  CHECK(render("--profile=none") == untuned);
  CHECK_THAT(render("--scheduler=wavefront"), ContainsSubstring("bvh4 0 ") && ContainsSubstring("not using"));

  profile["entries"][1]["tuning"]["block"] = 64;
  folder.write(file, profile.dump());
  CHECK_THAT(render(""), ContainsSubstring("bvh4 ") && ContainsSubstring("does not suit this render (--block"));
  profile["entries"][1]["build"] = "0.0.1+old";
  folder.write(file, profile.dump());
  CHECK_THAT(render("--profile " + file), ContainsSubstring("bvh4 ") && ContainsSubstring("stale"));

  profile["entries"][1]["tuning"]["shade"] = 1.5;
  for (const std::string& damaged : {profile.dump(), profile.dump().substr(0, 40), std::string("[]"),
                                     std::string(R"({"format": "warpath profile", "version": 2})")}) {
    folder.write(file, damaged);
    CHECK_THAT(render(""), ContainsSubstring("bvh4 ") && ContainsSubstring("not using the profile"));
    CHECK(run(folder, render_box() + Words{"-o", "a.exr", "--profile", file}).refused_for(file));
  }
}

}  // namespace warpath::test
