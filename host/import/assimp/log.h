// Assimp reports a missing side file, and much else, only in its log, which is global.
#pragma once

#include <mutex>
#include <string>
#include <vector>

#include <assimp/LogStream.hpp>

namespace warpath::import::assimp {

// Collects the warnings and errors that Assimp logs on the calling thread. Every use of Assimp needs one.
//
// Threads run side by side, unless the program has given Assimp a logger of its own. Then they take turns.
class LogCapture : private Assimp::LogStream {
 public:
  LogCapture();
  ~LogCapture() override;
  LogCapture(const LogCapture&) = delete;
  LogCapture& operator=(const LogCapture&) = delete;

  // The first few distinct messages that matter to a user.
  const std::vector<std::string>& messages() const { return messages_; }

  // Whether an importer met the end of its file too early, and went on.
  bool saw_truncation() const { return saw_truncation_; }

 private:
  class ThreadLogger;

  void write(const char* line) override;
  void add(std::string_view message);

  std::unique_lock<std::mutex> lock_;  // held only while this is attached to the program's logger
  std::vector<std::string> messages_;
  bool saw_truncation_ = false;
};

}  // namespace warpath::import::assimp
