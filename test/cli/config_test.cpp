// Config files and numbers as people really write them.
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "test/cli/program.h"

namespace warpath::test {
namespace {

// The note about the automatic view shows the angle.
Outcome render_with(const std::string& config, const Words& more = {}) {
  const ScratchFolder folder;
  folder.write("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
  folder.write("a.toml", config);
  return run(folder, Words{"render", "a.obj", "--size=1x1", "--spp=1", "--config", "a.toml", "-o", "a.exr"} + more);
}

TEST_CASE("A config file may have a byte-order mark, tabs, any line ending, and comments inside an array") {
  const Outcome outcome =
      render_with(GENERATE("env = [1, .5, 0]\rfov = 4.5\r", "\uFEFFenv\t=\t[1, .5, 0]\r\nfov\t=\t4.5",
                           "[ render ] # mine\nenv = [\n 1, # red, it's said\n .5,\n 0 ]\nfov = '4.5' # \""));
  CAPTURE(outcome.err);
  CHECK(outcome.status == 0);
  CHECK(outcome.err.find("--fov 4.5") != std::string::npos);
  CHECK(outcome.err.find("neutral sky") == std::string::npos);
}

TEST_CASE("A list of names may have spaces after its commas") {
  CHECK(render_with("aov = \"albedo, normal\"\n", {"--gbuffer", "depth, uv"}).status == 0);
}

TEST_CASE("A config file that was saved or typed wrongly is refused with the cause") {
  const auto [text, cause] = GENERATE(table<std::string, std::string>({
      {"fov = 4,5\n", "decimal comma"},
      {"env-scale = \"1,5\"\n", "decimal comma"},
      {"eye = [0,5, 1, 2,5]\n", "decimal comma"},
      {"env = [0,5; 1; 0,25]\n", "decimal comma"},
      {std::string("\xFF\xFEs\0p\0p\0", 8), "UTF-16"},
      {"seed = 1\ncamera = \u201Cfront\u201D\n", "line 2 has curly quotes"},
      {"seed\u00A0= 1\n", "no-break space"},
      {"camera = \"a\"\n\ncamera = \"b\"\n", "camera is given twice"},
      {"env = my sky.exr\n", "line 1 has spaces in a value without quotes"},
      {"seed: 1\n", "name = value"},
      {"env = \"sky", "ends inside quotes"},
      {"eye = [0, 1, 2", "ends inside an array"},
      {"env = \"maps\\town.exr\"\n", "backslash"},
      {"env = \"C:\\Users\\sky.exr\"\n", "backslash"},
      {"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"},
  }));
  const Outcome outcome = render_with(text);
  CAPTURE(text, outcome.err);
  CHECK(outcome.refused_for(cause));
}

TEST_CASE("A decimal comma on the command line is refused, and not read as a larger number") {
  const std::string option =
      GENERATE("--fov", "--zoom", "--aperture", "--time-limit", "--exposure", "--seed", "--time");
  const Outcome outcome = render_with("", {option, "1,5"});
  CHECK((outcome.refused_for(option) && outcome.refused_for("decimal comma")));
}

}  // namespace
}  // namespace warpath::test
