// Takes bytes from the front of a file, and throws rather than pass its end.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include <warpath/error.h>

namespace warpath::codecs {

class ByteCursor {
 public:
  explicit ByteCursor(std::string_view bytes) : rest_(bytes) {}

  std::string_view rest() const { return rest_; }

  void require(std::size_t count) const {
    if (count > rest_.size()) throw Error("it ends early");
  }

  std::string_view take(std::size_t count) {
    require(count);
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  std::uint8_t byte() { return take(1)[0]; }

  // An unsigned little-endian number of up to four bytes.
  std::uint32_t number(std::size_t size) {
    std::uint32_t value = 0;
    for (std::size_t i = 0; i < size; ++i) value |= std::uint32_t{byte()} << (8 * i);
    return value;
  }

  // Without its ending, which is LF or CRLF.
  std::string_view line() {
    std::string_view text = take(std::min(rest_.find('\n'), rest_.size()));
    take(1);
    if (text.ends_with('\r')) text.remove_suffix(1);
    return text;
  }

 private:
  std::string_view rest_;
};

}  // namespace warpath::codecs
