// Living in an interpreter: the GIL, signals, exit and fork.
#pragma once

#include <chrono>
#include <memory>
#include <utility>

#include <unistd.h>

#include "host/python/binding/module.h"

namespace warpath::python {

// Releases the GIL for its lifetime. The interpreter waits for these before it exits, since a daemon thread would
// otherwise use a library that is being unloaded. From then on, one made on another thread raises SystemExit.
class ReleasedGil {
 public:
  ReleasedGil();
  ReleasedGil(const ReleasedGil&) = delete;
  ReleasedGil& operator=(const ReleasedGil&) = delete;
  ~ReleasedGil();

 private:
  PyThreadState* thread_;
};

template <typename Work>
auto without_gil(const Work& work) {
  const ReleasedGil released;
  return work();
}

// Runs Python's signal handlers during work that has released the GIL.
class Interruption {
 public:
  // Whether the work should stop. It takes the GIL at most 20 times a second, since that may mean waiting for it.
  bool poll();

  // Throws what a handler raised, such as KeyboardInterrupt.
  void rethrow() const;

 private:
  std::chrono::steady_clock::time_point last_poll_ = std::chrono::steady_clock::now();
  std::exception_ptr raised_;
};

// A forked child has neither its parent's threads nor its GPU, so there the object is never destroyed.
template <typename Object>
std::shared_ptr<Object> owned_by_this_process(Object object) {
  return {new Object(std::move(object)), [process = getpid()](Object* owned) {
            if (getpid() == process) delete owned;
          }};
}

}  // namespace warpath::python
