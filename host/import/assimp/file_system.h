// The files that Assimp may open.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <assimp/DefaultIOSystem.h>
#include <assimp/MemoryIOWrapper.h>

#include <warpath/scene.h>

namespace warpath::import::assimp {

// Several of Assimp's importers open side files that a model names. Those that the options forbid count as missing.
class FileSystem : public Assimp::IOSystem {
 public:
  // Adds each file that is opened to `opened`.
  FileSystem(const LoadOptions& options, std::vector<std::filesystem::path>& opened)
      : options_(options), opened_(opened) {}

  // Makes Assimp read `bytes` in place of the file's own contents. They must outlive this.
  void replace(const std::filesystem::path& file, std::string_view bytes) { replacement_ = {file, bytes}; }

  bool Exists(const char* file) const override {
    return is_replaced(file) || (options_.allows(file) && disk_.Exists(file));
  }

  Assimp::IOStream* Open(const char* file, const char* mode) override {
    if (!is_replaced(file)) {
      Assimp::IOStream* stream = options_.allows(file) ? disk_.Open(file, mode) : nullptr;
      if (stream != nullptr) opened_.emplace_back(file);
      return stream;
    }
    const std::string_view bytes = replacement_->second;
    return new Assimp::MemoryIOStream(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
  }

  void Close(Assimp::IOStream* stream) override { delete stream; }
  char getOsSeparator() const override { return disk_.getOsSeparator(); }
  bool ComparePaths(const char* one, const char* other) const override { return disk_.ComparePaths(one, other); }

 private:
  bool is_replaced(const char* file) const { return replacement_ && replacement_->first == file; }

  const LoadOptions& options_;
  std::vector<std::filesystem::path>& opened_;
  Assimp::DefaultIOSystem disk_;
  std::optional<std::pair<std::filesystem::path, std::string_view>> replacement_;
};

}  // namespace warpath::import::assimp
