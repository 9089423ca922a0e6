#include "host/python/binding/interpreter.h"

#include <thread>

namespace warpath::python {
namespace {

// The GIL guards both.
int calls_under_way = 0;
std::optional<std::thread::id> exiting_thread;

void leave_if_exiting() {
  if (!exiting_thread || *exiting_thread == std::this_thread::get_id()) return;
  PyErr_SetNone(PyExc_SystemExit);
  throw nb::python_error();
}

void finish_calls() {
  exiting_thread = std::this_thread::get_id();
  while (calls_under_way > 0 && PyErr_CheckSignals() == 0) {
    const nb::gil_scoped_release released;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  if (PyErr_Occurred() != nullptr) throw nb::python_error();
}

}  // namespace

ReleasedGil::ReleasedGil() {
  leave_if_exiting();
  ++calls_under_way;
  thread_ = PyEval_SaveThread();
}

ReleasedGil::~ReleasedGil() {
  PyEval_RestoreThread(thread_);
  --calls_under_way;
}

bool Interruption::poll() {
  if (raised_) return true;
  if (std::chrono::steady_clock::now() - last_poll_ < std::chrono::milliseconds(50)) return false;
  const nb::gil_scoped_acquire acquired;
  try {
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    leave_if_exiting();
  } catch (const nb::python_error&) {
    raised_ = std::current_exception();
  }
  last_poll_ = std::chrono::steady_clock::now();
  return raised_ != nullptr;
}

void Interruption::rethrow() const {
  if (raised_) std::rethrow_exception(raised_);
}

void bind_interpreter(nb::module_& module) {
  module.def("finish_calls", finish_calls);
  module.def("forget_calls", [] { calls_under_way = 0; });
}

}  // namespace warpath::python
