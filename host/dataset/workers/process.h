// Starting a worker process, and the first steps that it takes itself.
#pragma once

#include <span>

#include <sys/types.h>

#include "host/dataset/workers/channel.h"

namespace warpath::dataset {

enum class Role { render, parse, kernel };

// The process is killed with this object, or with the thread that made it.
class WorkerProcess {
 public:
  // `subject` only shows in its command line.
  WorkerProcess(const std::filesystem::path& program, Role role, const std::string& subject);
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;
  ~WorkerProcess() { end(); }

  Channel& channel() { return *channel_; }

  // Kills it if it still runs, and says how it ended, such as "crashed (Segmentation fault)".
  std::string end();

 private:
  std::optional<Channel> channel_;
  pid_t id_ = 0;
};

// Absent unless these are a worker's arguments. A worker then has its channel on worker_socket.
std::optional<Role> become_worker(std::span<char* const> arguments);

inline constexpr int worker_socket = 0;

}  // namespace warpath::dataset
