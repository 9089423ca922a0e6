// The tests' program is also their worker, and plants faults there.
//
// A parser crashes or hangs on a model with that word in its name. The device misbehaves as $WARPATH_TEST_FAULT says on
// any scene that emits light. A kernel's compiler does so on any kernel.
#include <csignal>

#include <catch2/catch_session.hpp>
#include <unistd.h>

#include <warpath/error.h>

#include "host/dataset/workers/render_worker.h"
#include "host/render/context_state.h"
#include "test/render/mock_device.h"

namespace warpath::test {
namespace {

void misbehave(std::string_view how) {
  if (how.find("crash") != std::string_view::npos) std::raise(SIGSEGV);
  if (how.find("hang") != std::string_view::npos) pause();
  if (how == "fault") throw Error("an illegal address was encountered", Error::Kind::system);
}

Context open_faulty(const DeviceChoice& choice) {
  const char* fault = std::getenv("WARPATH_TEST_FAULT");
  if (fault == nullptr) return Context(choice);
  const auto features = std::make_shared<Features>();
  auto device =
      std::make_unique<MockDevice>([fault, features] { misbehave((*features & feature::emitters) != 0 ? fault : ""); });
  device->on_request = [features](const KernelRequest& request) { *features = request.features; };
  OpenDevices opened;
  opened.devices.push_back(std::move(device));
  std::promise<OpenDevices> promise;
  promise.set_value(std::move(opened));
  return Context(std::make_shared<Context::State>(choice, promise.get_future()));
}

}  // namespace
}  // namespace warpath::test

int main(int argc, char** argv) {
  const std::span<char* const> arguments(argv, argc);
  const std::string_view role = argc == 4 ? arguments[1] : "";
  if (role == "--parse-worker") warpath::test::misbehave(std::filesystem::path(arguments[3]).filename().native());
  if (const char* fault = std::getenv("WARPATH_TEST_FAULT"); fault != nullptr && role == "--kernel-worker")
    warpath::test::misbehave(fault);
  warpath::dataset::run_worker(arguments, warpath::test::open_faulty);
  return Catch::Session().run(argc, argv);
}
