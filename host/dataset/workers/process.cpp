#include "host/dataset/workers/process.h"

#include <csignal>
#include <cstring>

#include <fmt/format.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <warpath/error.h>
#include <warpath/version.h>

namespace warpath::dataset {
namespace {

constexpr std::array<std::string_view, 3> role_words{"--render-worker", "--parse-worker", "--kernel-worker"};

// A terminal or a batch system signals every process of a job. Only the first acts on that, so that a stop is never
// taken for an asset's fault. With SIGXFSZ blocked, a file past its size limit fails like one on a full disk.
sigset_t blocked_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGXCPU, SIGUSR1, SIGUSR2, SIGPIPE, SIGXFSZ})
    sigaddset(&signals, number);
  return signals;
}

// Returns 0 or an error number.
int spawn(pid_t& id, std::vector<std::string> words, int socket) {
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, socket, worker_socket);
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  const sigset_t blocked = blocked_signals();
  posix_spawnattr_setsigmask(&attributes, &blocked);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  const int error = posix_spawnp(&id, arguments[0], &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

}  // namespace

WorkerProcess::WorkerProcess(const std::filesystem::path& program, Role role, const std::string& subject) {
  std::array<int, 2> ends{};
  int error = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0 ? 0 : errno;
  if (error == 0) {
    channel_.emplace(ends[0]);
    const std::string_view word = role_words.at(static_cast<std::size_t>(role));
    error = spawn(id_, {program, std::string(word), build_name(), subject.substr(0, 4096)}, ends[1]);
    close(ends[1]);
  }
  if (error == 0) return;
  throw Error(fmt::format("cannot start {} as a worker ({})", program.string(), std::generic_category().message(error)),
              Error::Kind::system);
}

std::string WorkerProcess::end() {
  int status = 0;
  if (id_ == 0) return {};
  kill(id_, SIGKILL);
  while (waitpid(id_, &status, 0) < 0 && errno == EINTR) {
  }
  id_ = 0;
  if (WIFEXITED(status)) return fmt::format("exited with status {}", WEXITSTATUS(status));
  if (WTERMSIG(status) == SIGKILL) return "was killed, perhaps because the machine ran out of memory";
  return fmt::format("crashed ({})", strsignal(WTERMSIG(status)));
}

std::optional<Role> become_worker(std::span<char* const> arguments) {
  const auto* word = arguments.size() == 4 ? std::ranges::find(role_words, arguments[1]) : role_words.end();
  if (word == role_words.end()) return std::nullopt;
  if (arguments[2] != std::string(build_name())) {
    fmt::print(stderr, "error: this worker is warpath {}, and the run is {}\n", build_name(), arguments[2]);
    std::_Exit(2);
  }
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  prctl(PR_SET_NAME, "warpath-worker");
  const rlimit no_core_dump{0, 0};
  setrlimit(RLIMIT_CORE, &no_core_dump);
  return static_cast<Role>(word - role_words.begin());
}

}  // namespace warpath::dataset
