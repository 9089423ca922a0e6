// A glTF or GLB file, opened: its JSON, checked for version and extensions, and the bytes of every buffer view.
#pragma once

#include <deque>
#include <filesystem>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "host/import/gltf/value.h"
#include "host/import/load_context.h"
#include "host/system/shared_bytes.h"

namespace warpath::import::gltf {

class Document {
 public:
  Document(const std::filesystem::path& file, LoadContext& context);
  Document(const Document&) = delete;
  Document& operator=(const Document&) = delete;

  Value root() const { return {json_.get(), ""}; }
  Value operator[](std::string_view key) const { return root()[key]; }
  const std::filesystem::path& folder() const { return folder_; }

  // The bytes of the buffer view that `index` refers to. Any thread may ask; the first decompresses them.
  std::string_view view(const Value& index) const;

 private:
  struct View {
    SharedBytes bytes;
    bool compressed = false;
    std::mutex mutex;
  };

  std::string_view load_buffer(const Value& buffer, std::string_view binary_chunk);
  void load_views(std::string_view binary_chunk);

  std::filesystem::path folder_;
  FileFinder& files_;
  std::shared_ptr<const nlohmann::json> json_;
  std::vector<SharedBytes> storage_;
  mutable std::deque<View> views_;
};

// Nothing if `uri` is not a data URI.
std::optional<std::string> decode_data_uri(const Value& uri);

}  // namespace warpath::import::gltf
