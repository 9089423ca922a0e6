// The files of a pbrt or Mitsuba scene: finding and including them, and messages that name a line of one.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <string_view>

#include "host/import/limits.h"
#include "host/import/load_context.h"
#include "host/import/textures/bitmap_queue.h"

namespace warpath::import {

struct SourceFile {
  std::filesystem::path path;
  std::string name;  // as the scene spells it
  bool is_main = false;
};

struct Location {
  const SourceFile* file = nullptr;
  std::uint64_t line = 0;

  // These throw an error that starts with the line, and with the file if it is an included one.
  [[noreturn]] void fail(std::string_view cause_and_advice) const;
  void check(const Limit& limit, std::uint64_t count) const;
};

// A word of the file for a message: in double quotes, and cut short if it is long.
std::string quote(std::string_view word);

// Inflates the zlib or gzip stream at the start of `bytes`, and any gzip members that follow it.
std::string decompress(std::string_view bytes);

// As map_file(), but a file that gzip has packed is unpacked.
SharedBytes read_unpacked(const std::filesystem::path& file);

// For one thread.
class Sources {
 public:
  // The text is UTF-8 without a byte-order mark, and lasts for the call.
  using Parse = std::function<void(const SourceFile& file, std::string_view text)>;

  Sources(const std::filesystem::path& main, LoadContext& context);

  void parse_main(const Parse& parse);
  void include(const Location& where, const std::string& name, const Parse& parse);

  // Files are looked for in these folders, the last first, then beside the scene, and then beside the naming file.
  void add_folder(const Location& where, std::string name);
  std::filesystem::path require(const Location& where, const std::string& name);

  // An index into decode_images(). An image that is missing or in an unknown format gets a warning instead.
  std::optional<std::uint32_t> add_image(const Location& where, const std::string& name);
  std::vector<Bitmap> decode_images() { return images_.decode(); }

  // A warning that repeats is given once, with its first line and a count.
  void warn(const Location& where, const std::string& text);
  void flush_warnings();

  Location start() const { return {&files_.front(), 1}; }
  LoadContext& context() const { return context_; }

 private:
  struct Repeats {
    Location first;
    std::uint64_t more = 0;
  };

  std::optional<std::filesystem::path> find(const Location& where, const std::string& name);
  void parse_file(const Location& where, const SourceFile& file, const Parse& parse);

  LoadContext& context_;
  BitmapQueue images_;
  std::deque<SourceFile> files_;
  std::vector<std::filesystem::path> open_, folders_;
  std::map<std::filesystem::path, std::uint32_t> image_indices_;
  std::map<std::string, Repeats> warnings_;
  std::uint64_t text_bytes_ = 0;
};

}  // namespace warpath::import
