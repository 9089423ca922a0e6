#include "test/cli/browser.h"

#include <algorithm>
#include <cerrno>

#include <catch2/catch_test_macros.hpp>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "host/system/files.h"
#include "test/cli/program.h"

namespace warpath::test {

// Chromium's sandbox cannot start as root in a container.
std::optional<std::string> load_in_browser(const std::filesystem::path& page) {
  const ScratchFolder folder;
  Words words = {"chromium",
                 "--headless",
                 "--no-sandbox",
                 "--disable-gpu",
                 "--disable-background-networking",
                 "--host-resolver-rules=MAP * ~NOTFOUND",
                 "--user-data-dir=" + folder.path().string(),
                 "--dump-dom",
                 "file://" + page.string()};
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  const std::string out = folder.write("out", "");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out.c_str(), O_WRONLY, 0);
  pid_t child = 0;
  const int failure = posix_spawnp(&child, pointers[0], &actions, nullptr, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure == ENOENT) return std::nullopt;
  REQUIRE(failure == 0);
  waitpid(child, nullptr, 0);
  return read_file(out);
}

}  // namespace warpath::test
