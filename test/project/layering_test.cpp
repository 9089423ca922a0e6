// The rules of docs/architecture.md on who may include whom.
#include <algorithm>
#include <map>
#include <regex>
#include <set>
#include <sstream>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_container_properties.hpp>

#include "host/system/files.h"

namespace warpath::test {
namespace {

namespace fs = std::filesystem;
using Catch::Matchers::IsEmpty;
using Names = std::vector<std::string>;

// "file: line" for each line of the sources under `folder` that is `wrong`.
template <typename Wrong>
Names find_lines(const std::string& folder, const Wrong& wrong) {
  Names found;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(fs::path(WARPATH_SOURCE) / folder)) {
    if (!entry.is_regular_file()) continue;
    std::istringstream lines(read_file(entry.path()));
    for (std::string line; std::getline(lines, line);) {
      if (wrong(line)) found.push_back(entry.path().filename().string() + ": " + line);
    }
  }
  return found;
}

Names includes(const char* folder, const Names& prefixes) {
  return find_lines(folder, [&](std::string_view line) {
    return line.starts_with("#include ") && std::ranges::any_of(prefixes, [&](const std::string& prefix) {
             return line.substr(10).starts_with(prefix);
           });
  });
}

}  // namespace

TEST_CASE("Includes run one way: test, host, megakernel, bvh") {
  CHECK_THAT(includes("bvh", {"megakernel/", "host/", "warpath/", "test/", ".."}), IsEmpty());
  CHECK_THAT(includes("megakernel", {"bvh/build/", "host/", "test/", ".."}), IsEmpty());
  CHECK(includes("megakernel", {"warpath/"}) == includes("megakernel", {"warpath/scheduler.h"}));
  CHECK_THAT(includes("host", {"test/", ".."}), IsEmpty());
  CHECK_THAT(includes("megakernel", {"bvh/"}), !IsEmpty());
}

TEST_CASE("Each folder of the host includes only the folders below it") {
  const std::map<std::string, std::set<std::string>> below{
      {"include", {}},
      {"system", {}},
      {"image", {"system"}},
      {"scene", {"system"}},
      {"compare", {"image", "system"}},
      {"distribute", {"image", "system"}},
      {"import", {"image", "scene", "system"}},
      {"compile", {"image", "scene", "system"}},
      {"backend", {"compile", "image", "scene", "system"}},
      {"export", {"compile", "image", "import", "scene", "system"}},
      {"render", {"backend", "compile", "distribute", "image", "import", "scene", "system"}},
      {"tune", {"backend", "compile", "render", "scene", "system"}},
      {"report", {"compare", "image", "system", "tune"}},
      {"dataset", {"backend", "export", "image", "import", "render", "report", "scene", "system"}},
      {"viewer", {"image", "scene", "system"}},
      {"python", {"compile", "import", "scene"}},
      {"cli", {"system"}}};
  for (const fs::directory_entry& entry : fs::directory_iterator(fs::path(WARPATH_SOURCE) / "host")) {
    const std::string name = entry.path().filename();
    CAPTURE(name);
    REQUIRE(below.contains(name));
    const auto leads_up = [&](const std::string& line) {
      constexpr std::string_view start = "#include \"host/";
      if (!line.starts_with(start)) return false;
      const std::string included = line.substr(start.size(), line.find('/', start.size()) - start.size());
      return included != name && !below.at(name).contains(included);
    };
    CHECK_THAT(find_lines("host/" + name, leads_up), IsEmpty());
  }
}

TEST_CASE("Public headers include only each other and the standard library") {
  const auto foreign = [](const std::string& line) {
    return line.starts_with("#include") && !line.starts_with("#include <warpath/") &&
           line.find_first_of("./") != std::string::npos;
  };
  CHECK_THAT(find_lines("host/include", foreign), IsEmpty());
}

TEST_CASE("No code uses a library's private namespace") {
  CHECK_THAT(find_lines("host", [](const std::string& line) { return line.find("detail::") != std::string::npos; }),
             IsEmpty());
}

TEST_CASE("Commands use no device code") { CHECK_THAT(includes("host/cli", {"bvh/", "megakernel/"}), IsEmpty()); }

TEST_CASE("The library's messages name settings, and the command line has a name for each") {
  const std::string options = read_file(fs::path(WARPATH_SOURCE) / "host/cli/option_names.cpp");
  const std::regex flag("\"[^\"]* --[a-z]");
  const std::regex setting("`([A-Z]\\w+::[^`]+)`");
  const auto is_wrong = [&](const std::string& line) {
    const bool quotes_other_program = line.find("./run") != std::string::npos || line.find("ktx ") != std::string::npos;
    if (line.find('"') == std::string::npos || quotes_other_program) return false;
    if (line.find(" --") != std::string::npos && std::regex_search(line, flag)) return true;
    return line.find('`') != std::string::npos &&
           std::any_of(std::sregex_iterator(line.begin(), line.end(), setting), {}, [&](const std::smatch& match) {
             // The table of tuning options names those.
             return !match.str(1).starts_with("Tuning::") && options.find(match.str(1) + '"') == std::string::npos;
           });
  };
  for (const char* folder : {"image", "scene", "compare", "distribute", "import", "compile", "backend", "export",
                             "render", "tune/bench", "dataset"}) {
    CHECK_THAT(find_lines(std::string("host/") + folder, is_wrong), IsEmpty());
  }
}

TEST_CASE("Warp intrinsics stay in megakernel/warp") {
  const auto votes = [](const std::string& line) {
    return line.find("_sync(") != std::string::npos || line.find("__activemask") != std::string::npos;
  };
  CHECK_THAT(find_lines("bvh", votes), IsEmpty());
  CHECK(find_lines("megakernel", votes) == find_lines("megakernel/warp", votes));
}

}  // namespace warpath::test
