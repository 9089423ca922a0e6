#include "host/import/description/sources.h"

#include <algorithm>
#include <memory>

#include <zlib.h>

#include "host/image/codecs/codecs.h"
#include "host/import/common/lines.h"
#include "host/import/diagnose.h"
#include "host/system/git_lfs.h"

namespace warpath::import {
namespace {

namespace fs = std::filesystem;

constexpr Limit folder_limit{64, "search paths", "keep the files in fewer folders"};

bool is_gzip(std::string_view bytes) { return bytes.starts_with("\x1F\x8B"); }

}  // namespace

void Location::fail(std::string_view cause_and_advice) const {
  throw Error(fmt::format("{}line {}: {}", file->is_main ? "" : file->name + ", ", line, cause_and_advice));
}

void Location::check(const Limit& limit, std::uint64_t count) const {
  try {
    limit.check(count);
  } catch (const Error& error) {
    fail(error.what());
  }
}

std::string quote(std::string_view word) {
  constexpr std::size_t longest = 200;
  return fmt::format("\"{}{}\"", word.substr(0, longest), word.size() > longest ? "..." : "");
}

std::string decompress(std::string_view bytes) {
  constexpr int either_header = 32;
  constexpr std::size_t chunk = 1 << 16;
  z_stream stream{};
  if (inflateInit2(&stream, MAX_WBITS + either_header) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> owner(&stream, inflateEnd);
  std::string buffer(chunk, '\0');
  std::string result;
  while (true) {
    const std::size_t offered = std::min(bytes.size(), chunk);
    stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
    stream.avail_in = offered;
    stream.next_out = reinterpret_cast<Bytef*>(buffer.data());
    stream.avail_out = chunk;
    const int status = inflate(&stream, Z_NO_FLUSH);
    bytes.remove_prefix(offered - stream.avail_in);
    result.append(buffer, 0, chunk - stream.avail_out);
    decompressed_limit.check(result.size());
    if (status == Z_OK) continue;
    if (status != Z_STREAM_END) throw Error("its compressed data is truncated or damaged; download it again");
    if (!is_gzip(bytes)) return result;
    inflateReset(&stream);
  }
}

SharedBytes read_unpacked(const fs::path& file) {
  SharedBytes bytes = map_file(file);
  if (is_lfs_pointer(bytes.view)) throw Error(lfs_pointer_fault);
  return is_gzip(bytes.view) ? share(decompress(bytes.view)) : bytes;
}

Sources::Sources(const fs::path& main, LoadContext& context)
    : context_(context), images_(context), files_{{main, main.filename(), true}}, folders_{main.parent_path()} {}

void Sources::parse_main(const Parse& parse) { parse_file(start(), files_.front(), parse); }

void Sources::include(const Location& where, const std::string& name, const Parse& parse) {
  where.check(include_limit, files_.size());
  where.check(include_depth_limit, open_.size());
  parse_file(where, files_.emplace_back(require(where, name), name), parse);
}

void Sources::parse_file(const Location& where, const SourceFile& file, const Parse& parse) {
  std::error_code ignored;
  const fs::path identity = fs::weakly_canonical(file.path, ignored);
  if (std::ranges::count(open_, identity) > 0) where.fail(quote(file.name) + " includes itself; break the cycle");
  SharedBytes bytes;
  try {
    bytes = read_unpacked(file.path);
    text_limit.check(text_bytes_ += bytes.view.size());
    refuse_utf16(bytes.view);
    refuse_zero_tail(bytes.view);
  } catch (const Error& error) {
    if (file.is_main) throw;
    where.fail(quote(file.name) + ": " + error.what());
  }
  if (bytes.view.starts_with(byte_order_mark)) bytes.view.remove_prefix(byte_order_mark.size());
  open_.push_back(identity);
  parse(file, bytes.view);
  open_.pop_back();
}

void Sources::add_folder(const Location& where, std::string name) {
  std::ranges::replace(name, '\\', '/');
  const fs::path folder = where.file->path.parent_path() / name;
  std::erase(folders_, folder);
  where.check(folder_limit, folders_.size());
  folders_.insert(folders_.begin(), folder);
}

std::optional<fs::path> Sources::find(const Location& where, const std::string& name) {
  std::vector<fs::path> folders = folders_;
  if (!where.file->is_main) folders.push_back(where.file->path.parent_path());
  return context_.files.find(folders, name);
}

fs::path Sources::require(const Location& where, const std::string& name) {
  if (std::optional<fs::path> file = find(where, name)) return std::move(*file);
  where.fail(fmt::format("{} {}; put it beside the scene", quote(name), context_.files.why_absent(name)));
}

std::optional<std::uint32_t> Sources::add_image(const Location& where, const std::string& name) {
  const std::optional<fs::path> file = find(where, name);
  if (!file) {
    warn(where, fmt::format("the image {} {}, and is left out; put it beside the scene", quote(name),
                            context_.files.why_absent(name)));
    return std::nullopt;
  }
  if (const auto known = image_indices_.find(*file); known != image_indices_.end()) return known->second;
  SharedBytes bytes = map_file(*file);
  if (!count_texels(bytes.view, file->string())) {
    const UnreadImage unread = why_unread(bytes.view);
    warn(where, fmt::format("the image {} {}, and is left out; {}", quote(name), unread.cause, unread.advice));
    return std::nullopt;
  }
  context_.texture_files.push_back(*file);
  return image_indices_[*file] = images_.add_bytes(file->string(), std::move(bytes));
}

void Sources::warn(const Location& where, const std::string& text) {
  const auto [entry, added] = warnings_.try_emplace(text, where);
  const Location& first = entry->second.first;
  if (!added && (first.file != where.file || first.line != where.line)) ++entry->second.more;
}

void Sources::flush_warnings() {
  for (const auto& [text, repeats] : warnings_) {
    context_.warnings.add(fmt::format("{}, line {}{}: {}", repeats.first.file->name, repeats.first.line,
                                      repeats.more > 0 ? fmt::format(" and {} more", repeats.more) : "", text));
  }
}

}  // namespace warpath::import
