// NVRTC, CUDA's run-time compiler. It is a large library that may be absent, so it is loaded only when it is needed.
#pragma once

#include <stop_token>
#include <string>

namespace warpath {

class Nvrtc {
 public:
  // Loads `library`, or if that is empty, searches the places that docs/install.md lists. Throws an Error if it fails.
  explicit Nvrtc(const std::string& library);

  // Machine code for that architecture, from `source` and the embedded device sources. Threads may call it at once.
  // Throws an Error if compiling fails, and within about half a second of a request to stop.
  std::string compile(const std::string& source, int architecture, const std::stop_token& stop) const;

  // The compiler's major version and every option that affects the code. It does not load the library.
  static std::string identity(int architecture);

 private:
  void* library_;
  int version_ = 0;  // 1300 for 13.0
};

}  // namespace warpath
