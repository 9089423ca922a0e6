#include "test/cli/program.h"

#include <csignal>
#include <cstdlib>
#include <thread>

#include <catch2/catch_test_macros.hpp>
#include <fcntl.h>
#include <nlohmann/json.hpp>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "host/system/files.h"

namespace warpath::test {

Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

nlohmann::json Outcome::json() const {
  INFO(err);
  REQUIRE(status == 0);
  return nlohmann::json::parse(out);
}

bool Outcome::refused_for(const std::string& cause) const {
  UNSCOPED_INFO("status " << status << ", expected \"" << cause << "\" in: " << err);
  const std::size_t error = err.find("error: ");
  return status == 2 && out.empty() && error != std::string::npos && err.find('\n', error) == err.size() - 1 &&
         err.find(cause, error) != std::string::npos;
}

Program::Program(const ScratchFolder& folder, const Words& arguments, std::uint64_t max_file_bytes)
    : Program(folder, arguments, Starter{}, max_file_bytes) {}

Program::Program(const ScratchFolder& folder, const Words& arguments, const Starter& starter,
                 std::uint64_t max_file_bytes) {
  const auto pointers_to = [](const Words& texts) {
    std::vector<const char*> pointers(texts.size() + 1);
    std::ranges::transform(texts, pointers.begin(), &std::string::c_str);
    return pointers;
  };
  const Words command = starter.command + arguments;
  Words variables = starter.environment + Words{"CUDA_VISIBLE_DEVICES="};
  if (const char* options = std::getenv("TSAN_OPTIONS")) variables.push_back(std::string("TSAN_OPTIONS=") + options);
  const std::vector<const char*> words = pointers_to(command);
  const std::vector<const char*> environment = pointers_to(variables);
  const std::string out = streams_.write("out", "");
  const std::string err = streams_.write("err", "");
  const rlimit limit{max_file_bytes, max_file_bytes};
  process_ = fork();
  if (process_ == 0) {
    dup2(open(out.c_str(), O_WRONLY), STDOUT_FILENO);
    dup2(open(err.c_str(), O_WRONLY), STDERR_FILENO);
    if (chdir(folder.path().c_str()) == 0 && setrlimit(RLIMIT_FSIZE, &limit) == 0) {
      execve(words[0], const_cast<char**>(words.data()), const_cast<char**>(environment.data()));
    }
    _exit(127);
  }
  REQUIRE(process_ > 0);
}

Program::~Program() {
  if (process_ <= 0) return;
  signal(SIGKILL);
  waitpid(process_, nullptr, 0);
}

void Program::signal(int number) const { kill(process_, number); }

void Program::wait_for(const std::filesystem::path& file) const {
  siginfo_t ended{};
  while (!exists(file) && ended.si_pid == 0) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    waitid(P_PID, process_, &ended, WEXITED | WNOHANG | WNOWAIT);
  }
  REQUIRE(exists(file));
}

Outcome Program::wait() {
  int status = 0;
  waitpid(std::exchange(process_, 0), &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), read_file(streams_ / "out"),
          read_file(streams_ / "err")};
}

Outcome run(const ScratchFolder& folder, const Words& arguments, const Starter& starter) {
  return Program(folder, arguments, starter).wait();
}

Words render_box() { return {"render", WARPATH_ASSETS "/cornell-box.gltf", "--size", "24x20"}; }

}  // namespace warpath::test
