// Running the real program in a scratch folder, with an empty environment and no GPU.
#pragma once

#include <string>
#include <vector>

#include <nlohmann/json_fwd.hpp>
#include <sys/types.h>

#include "test/support/scratch_folder.h"

namespace warpath::test {

using Words = std::vector<std::string>;

Words operator+(Words first, const Words& second);

struct Outcome {
  int status = 0;  // minus the signal, if one killed it
  std::string out, err;

  nlohmann::json json() const;  // requires status 0

  // Status 2, nothing on standard output, and a last line of standard error that holds `cause`.
  bool refused_for(const std::string& cause) const;
};

// Another way to start the program: the words that take its place, and variables as NAME=VALUE.
struct Starter {
  Words command{WARPATH_PROGRAM};
  Words environment;
};

class Program {
 public:
  // `max_file_bytes` stands for the space left on a disk.
  Program(const ScratchFolder& folder, const Words& arguments, std::uint64_t max_file_bytes = 1U << 30);
  Program(const ScratchFolder& folder, const Words& arguments, const Starter& starter,
          std::uint64_t max_file_bytes = 1U << 30);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program();

  void signal(int number) const;

  // Returns once the program has written `file`.
  void wait_for(const std::filesystem::path& file) const;
  Outcome wait();

 private:
  ScratchFolder streams_;
  pid_t process_ = 0;
};

Outcome run(const ScratchFolder& folder, const Words& arguments, const Starter& starter = {});

// `render` of the Cornell box, small.
Words render_box();

}  // namespace warpath::test
