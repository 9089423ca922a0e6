#include "host/backend/kernels/nvrtc.h"

#include <atomic>
#include <cstdlib>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <vector>

#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <fmt/ranges.h>
#include <glob.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <nvrtc.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <warpath/error.h>

#include "megakernel/launch/device_sources.h"

// The function of that name in `library_`, with the type that nvrtc.h declares.
#define NVRTC(function) (find_function<decltype(function)>(library_, #function))

namespace warpath {
namespace {

constexpr int cuda_major = CUDART_VERSION / 1000;

// Exiting destroys NVRTC's global objects, so an exit handler first stops whatever is being compiled.
std::atomic<bool> exiting = false;
std::shared_mutex compiling;

void stop_compiling() {
  exiting = true;
  const std::scoped_lock wait_for_all(compiling);
}

template <typename Function>
Function* find_function(void* library, const char* name) {
  void* address = dlsym(library, name);
  if (address == nullptr) throw Error(fmt::format("NVRTC lacks {}; it must be 12.8 or later", name));
  return reinterpret_cast<Function*>(address);
}

void* load(const std::string& file) { return dlopen(file.c_str(), RTLD_NOW | RTLD_NODELETE); }

void* search() {
  const std::string name = fmt::format("libnvrtc.so.{}", cuda_major);
  if (void* library = load(name)) return library;
  std::vector<std::string> patterns;
  for (const auto& [variable, folder] : {std::pair("CUDA_HOME", "lib64"), std::pair("CONDA_PREFIX", "lib"),
                                         std::pair("VIRTUAL_ENV", "lib/python3*/site-packages/nvidia/*/lib")}) {
    if (const char* root = std::getenv(variable)) patterns.push_back(fmt::format("{}/{}/{}", root, folder, name));
  }
  patterns.push_back("/usr/local/cuda*/lib64/" + name);
  for (const std::string& pattern : patterns) {
    glob_t found{};
    void* library = glob(pattern.c_str(), 0, nullptr, &found) == 0 ? load(found.gl_pathv[0]) : nullptr;
    globfree(&found);
    if (library != nullptr) return library;
  }
  return nullptr;
}

// Without -fmad=false the kernel would not give the precompiled kernels' bits.
std::vector<std::string> options_for(int architecture) {
  return {fmt::format("-arch=sm_{}", architecture), "-std=c++20", "-fmad=false", "-default-device"};
}

// For the first milliseconds of its first compile, NVRTC handles SIGINT and SIGTERM itself, by ending the process. So
// that compile runs on a thread for which the kernel turns sigaction() into a call that does nothing.
void run_without_sigaction(const std::function<void()>& work) {
  std::async(std::launch::async, [&] {
    sock_filter filter[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                            BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_rt_sigaction, 0, 1),
                            BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    const sock_fprog program{std::size(filter), filter};
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program);
    work();
  }).get();
}

int should_stop(void* stop, void* /*reserved*/) {
  return exiting || static_cast<const std::stop_token*>(stop)->stop_requested() ? 1 : 0;
}

}  // namespace

Nvrtc::Nvrtc(const std::string& library) : library_(library.empty() ? search() : load(library)) {
  if (library_ == nullptr) {
    throw Error(library.empty() ? fmt::format("NVRTC (libnvrtc.so.{}) is not installed", cuda_major)
                                : fmt::format("NVRTC cannot be loaded ({})", dlerror()));
  }
  int major = 0;
  int minor = 0;
  NVRTC(nvrtcVersion)(&major, &minor);
  if (major != cuda_major) throw Error(fmt::format("NVRTC is of CUDA {}, and warpath of CUDA {}", major, cuda_major));
  version_ = 100 * major + minor;
  std::atexit(stop_compiling);
  run_without_sigaction([&] { compile("", 80, {}); });
}

std::string Nvrtc::identity(int architecture) {
  return fmt::format("NVRTC {} {}", cuda_major, fmt::join(options_for(architecture), " "));
}

std::string Nvrtc::compile(const std::string& source, int architecture, const std::stop_token& stop) const {
  const std::shared_lock lock(compiling);
  if (exiting) throw Error("the process is exiting");
  const auto check = [&](nvrtcResult result) {
    if (result != NVRTC_SUCCESS) throw Error(fmt::format("NVRTC failed ({})", NVRTC(nvrtcGetErrorString)(result)));
  };
  std::vector<const char*> names;
  std::vector<const char*> texts;
  for (const DeviceSource& header : device_sources()) {
    names.push_back(header.name);
    texts.push_back(header.text);
  }
  nvrtcProgram program = nullptr;
  const auto destroy = NVRTC(nvrtcDestroyProgram);
  check(NVRTC(nvrtcCreateProgram)(&program, source.c_str(), "specialized.cu", static_cast<int>(names.size()),
                                  texts.data(), names.data()));
  const std::unique_ptr<nvrtcProgram, decltype(destroy)> owner(&program, destroy);
  std::stop_token token = stop;
  check(NVRTC(nvrtcSetFlowCallback)(program, should_stop, &token));

  const std::vector<std::string> options = options_for(architecture);
  std::vector<const char*> arguments;
  arguments.reserve(options.size() + 1);
  for (const std::string& option : options) arguments.push_back(option.c_str());
  if (version_ >= 1209) arguments.push_back("--no-cache");  // the driver's, which would hold a second copy

  std::size_t size = 0;
  const nvrtcResult result = NVRTC(nvrtcCompileProgram)(program, static_cast<int>(arguments.size()), arguments.data());
  if (result != NVRTC_SUCCESS && NVRTC(nvrtcGetProgramLogSize)(program, &size) == NVRTC_SUCCESS && size > 1) {
    std::string log(size, '\0');
    check(NVRTC(nvrtcGetProgramLog)(program, log.data()));
    log.pop_back();
    const std::size_t first = log.rfind('\n', log.find("error")) + 1;
    throw Error(fmt::format("NVRTC failed ({})", log.substr(first, log.find('\n', first) - first)));
  }
  check(result);
  check(NVRTC(nvrtcGetCUBINSize)(program, &size));
  std::string cubin(size, '\0');
  check(NVRTC(nvrtcGetCUBIN)(program, cubin.data()));
  return cubin;
}

}  // namespace warpath
