// Bytes in memory behind read and seek calls, for libraries that take a file through callbacks.
#pragma once

#include <cstdint>
#include <cstdio>
#include <string_view>

namespace warpath::codecs {

struct MemoryFile {
  std::string_view bytes;
  std::uint64_t position = 0;
  bool last_read_was_short = false;

  static MemoryFile& of(void* handle) { return *static_cast<MemoryFile*>(handle); }

  std::size_t read(void* target, std::size_t count) {
    const std::size_t copied = position > bytes.size() ? 0 : bytes.copy(static_cast<char*>(target), count, position);
    position += copied;
    last_read_was_short = copied < count;
    return copied;
  }

  std::uint64_t seek(std::int64_t offset, int origin) {
    return position = offset + (origin == SEEK_SET ? 0 : origin == SEEK_CUR ? position : bytes.size());
  }
};

}  // namespace warpath::codecs
