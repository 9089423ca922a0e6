// The rules of docs/architecture.md on who may include whom.
#include <algorithm>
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
Names find_lines(const char* folder, const Wrong& wrong) {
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
  CHECK_THAT(includes("host", {"test/", ".."}), IsEmpty());
  CHECK_THAT(includes("megakernel", {"bvh/"}), !IsEmpty());
}

TEST_CASE("Public headers include only each other and the standard library") {
  const auto foreign = [](const std::string& line) {
    return line.starts_with("#include") && !line.starts_with("#include <warpath/") &&
           line.find_first_of("./") != std::string::npos;
  };
  CHECK_THAT(find_lines("host/include", foreign), IsEmpty());
}

TEST_CASE("Commands use the library through its public headers") {
  CHECK_THAT(includes("host/cli", {"bvh/", "megakernel/", "host/import/", "host/compile/", "host/backend/",
                                   "host/render/", "host/tune/", "host/tune/bench/", "host/export/", "host/image/"}),
             IsEmpty());
}

TEST_CASE("Warp intrinsics stay in megakernel/warp") {
  const auto votes = [](const std::string& line) {
    return line.find("_sync(") != std::string::npos || line.find("__activemask") != std::string::npos;
  };
  CHECK_THAT(find_lines("bvh", votes), IsEmpty());
  CHECK(find_lines("megakernel", votes) == find_lines("megakernel/warp", votes));
}

}  // namespace warpath::test
