#include "host/import/assimp/log.h"

#include <algorithm>
#include <array>

#include <assimp/DefaultLogger.hpp>

#include "host/import/common/lines.h"

namespace warpath::import::assimp {
namespace {

constexpr unsigned severities = Assimp::Logger::Warn | Assimp::Logger::Err;
constexpr std::size_t max_messages = 10;

// These concern nothing that affects the picture, or have a warning of our own.
constexpr auto harmless = std::to_array<std::string_view>(
    {"failed to locate material", "cannot represent", "unable to determine UV channel", "No material specified",
     "property table (Properties70) not found", "shading mode not", "newer format version", "no material assigned",
     "no Definitions dictionary", "ignoring additional", "Unexpected effect input mapping", "UVs are declared to be 3D",
     "animation", "Ignored file of", "failed to read source object for incoming", "AnimationCurve",
     "LayerElementTexture", "the same blendShape id", "material index out of bounds"});

std::mutex logger_mutex;
thread_local LogCapture* thread_capture = nullptr;

}  // namespace

// Passes each message to the capture of the thread that logs it. Assimp owns it once it is installed.
class LogCapture::ThreadLogger : public Assimp::Logger {
  bool attachStream(Assimp::LogStream*, unsigned) override { return false; }
  bool detachStream(Assimp::LogStream*, unsigned) override { return false; }
  void OnDebug(const char*) override {}
  void OnVerboseDebug(const char*) override {}
  void OnInfo(const char*) override {}
  void OnError(const char* message) override { OnWarn(message); }
  void OnWarn(const char* message) override {
    if (thread_capture != nullptr) thread_capture->add(message);
  }
};

LogCapture::LogCapture() : lock_(logger_mutex) {
  if (Assimp::DefaultLogger::isNullLogger()) Assimp::DefaultLogger::set(new ThreadLogger);
  if (Assimp::DefaultLogger::get()->attachStream(this, severities)) return;
  thread_capture = this;
  lock_.unlock();
}

LogCapture::~LogCapture() {
  if (lock_.owns_lock()) Assimp::DefaultLogger::get()->detachStream(this, severities);
  thread_capture = nullptr;
}

// Assimp's default logger writes lines such as "Error, T0: the message".
void LogCapture::write(const char* line) {
  const std::string_view text = line;
  if (!text.starts_with("Skipping")) add(text.substr(text.find(':') + 1));
}

void LogCapture::add(std::string_view message) {
  message = trimmed(message);
  const auto mentions = [&](std::string_view words) { return message.find(words) != std::string_view::npos; };
  saw_truncation_ = saw_truncation_ || mentions("nexpected EOF");
  if (messages_.size() == max_messages || std::ranges::any_of(harmless, mentions)) return;
  if (std::ranges::find(messages_, message) == messages_.end()) messages_.emplace_back(message);
}

}  // namespace warpath::import::assimp
