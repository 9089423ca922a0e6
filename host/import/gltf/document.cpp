#include "host/import/gltf/document.h"

#include <algorithm>
#include <cstring>

#include <simdutf.h>

#include "host/import/common/lines.h"
#include "host/import/diagnose.h"
#include "host/import/gltf/extensions.h"
#include "host/import/gltf/meshopt.h"
#include "host/import/limits.h"
#include "host/system/git_lfs.h"

namespace warpath::import::gltf {
namespace {

struct Chunks {
  std::string_view json;
  std::string_view binary;
};

std::string_view glb_range(std::string_view file, std::size_t offset, std::size_t size) {
  if (offset + size <= file.size()) return file.substr(offset, size);
  throw Error(fmt::format("the file is truncated ({} bytes of at least {}); download or export it again", file.size(),
                          offset + size));
}

std::uint32_t glb_word(std::string_view file, std::size_t offset) {
  std::uint32_t word = 0;
  std::memcpy(&word, glb_range(file, offset, sizeof word).data(), sizeof word);
  return word;
}

Chunks split_chunks(std::string_view file) {
  if (!file.starts_with("glTF")) {
    refuse_utf16(file);
    return {file, {}};
  }
  if (const std::uint32_t version = glb_word(file, 4); version != 2) {
    throw Error(fmt::format("this is GLB version {}; convert it to glTF 2.0", version));
  }
  file = glb_range(file, 0, glb_word(file, 8));
  Chunks chunks;
  for (std::size_t offset = 12; offset + 8 <= file.size();) {
    const std::string_view contents = glb_range(file, offset + 8, glb_word(file, offset));
    const std::string_view type = file.substr(offset + 4, 4);
    if (type == "JSON" && chunks.json.empty()) chunks.json = contents;
    if (type.starts_with("BIN") && chunks.binary.empty()) chunks.binary = contents;
    offset += 8 + contents.size();
  }
  return chunks;
}

void check_version(const Value& asset) {
  if (!asset) throw Error("this JSON has no \"asset\", so it is not glTF; export the model as glTF 2.0");
  const std::string version = asset["version"].text();
  if (!version.empty() && !version.starts_with('2')) {
    throw Error(fmt::format("this is glTF {:.20}; convert it to glTF 2.0", version));
  }
  const std::string needed = asset["minVersion"].text();
  if (parse_number(needed) > 2) {
    throw Error(fmt::format("it needs a reader of glTF {:.20} or later; export it as glTF 2.0", needed));
  }
}

SharedBytes read_buffer_file(FileFinder& files, const std::filesystem::path& folder, const std::string& uri) {
  const std::optional<std::filesystem::path> file = files.find({folder}, uri);
  if (!file) {
    throw Error(fmt::format("its buffer \"{:.200}\" {}; put that file beside the model", uri, files.why_absent(uri)));
  }
  SharedBytes bytes = map_file(*file);
  if (is_lfs_pointer(bytes.view)) throw Error(fmt::format("its buffer \"{}\": {}", uri, lfs_pointer_fault));
  return bytes;
}

}  // namespace

Document::Document(const std::filesystem::path& file, LoadContext& context)
    : folder_(file.parent_path()), files_(context.files) {
  const Chunks chunks = split_chunks(storage_.emplace_back(map_file(file)).view);
  json_ = parse_json(chunks.json);
  check_version((*this)["asset"]);
  check_extensions(root(), context.warnings);
  load_views(chunks.binary);
}

std::string_view Document::load_buffer(const Value& buffer, std::string_view binary_chunk) {
  const Value uri = buffer["uri"];
  std::string_view bytes = binary_chunk;
  std::string name = buffer.path();
  if (std::optional<std::string> data = decode_data_uri(uri)) {
    bytes = storage_.emplace_back(share(std::move(*data))).view;
  } else if (uri) {
    bytes = storage_.emplace_back(read_buffer_file(files_, folder_, uri.text())).view;
    name = fmt::format("its buffer \"{}\"", uri.text());
  }
  const std::uint64_t promised = buffer["byteLength"].whole(bytes.size());
  if (bytes.size() < promised) {
    throw Error(
        fmt::format("{} is truncated ({} bytes of {}); download or export it again", name, bytes.size(), promised));
  }
  return bytes;
}

// Buffers are loaded as views ask for them, so that the fallback of a compressed view is never looked for.
void Document::load_views(std::string_view binary_chunk) {
  const Value buffers = (*this)["buffers"];
  const std::vector<Value> views = (*this)["bufferViews"].items();
  std::uint64_t decompressed = 0;
  for (const Value& view : views) {
    if (const Value compression = meshopt_compression(view)) decompressed += meshopt_size(compression);
  }
  decompressed_limit.check(decompressed);

  std::vector<std::optional<std::string_view>> loaded(buffers.size());
  for (const Value& view : views) {
    const Value compression = meshopt_compression(view);
    const Value& range = compression ? compression : view;
    const std::size_t buffer = range["buffer"].index_in(buffers);
    if (!loaded[buffer]) loaded[buffer] = load_buffer(buffers.at(buffer), binary_chunk);
    const std::uint64_t offset = range["byteOffset"].whole(0);
    const std::uint64_t size = range["byteLength"].whole();
    if (offset + size > loaded[buffer]->size()) range.fail("reaches outside its buffer");
    views_.emplace_back(SharedBytes{loaded[buffer]->substr(offset, size)}, static_cast<bool>(compression));
  }
}

std::string_view Document::view(const Value& index) const {
  const Value views = (*this)["bufferViews"];
  View& view = views_[index.index_in(views)];
  const std::scoped_lock lock(view.mutex);
  if (view.compressed) view.bytes = share(decode_meshopt(meshopt_compression(index.item_of(views)), view.bytes.view));
  view.compressed = false;
  return view.bytes.view;
}

std::optional<std::string> decode_data_uri(const Value& uri) {
  const std::string_view text = uri.text();
  if (!text.starts_with("data:")) return std::nullopt;
  const std::size_t comma = text.find(',');
  if (comma == std::string_view::npos) uri.fail("is a data URI with no data");
  std::string payload(text.substr(comma + 1));
  if (payload.find('%') != std::string::npos) payload = percent_decoded(payload);
  if (!text.substr(0, comma).ends_with(";base64")) return payload;
  std::erase(payload, '=');  // exporters pad wrongly; the decoder needs no padding, and skips white space
  std::string bytes(simdutf::maximal_binary_length_from_base64(payload.data(), payload.size()), '\0');
  const simdutf::result result = simdutf::base64_to_binary(payload.data(), payload.size(), bytes.data());
  if (result.error != simdutf::SUCCESS) uri.fail("is not valid base64");
  bytes.resize(result.count);
  return bytes;
}

}  // namespace warpath::import::gltf
