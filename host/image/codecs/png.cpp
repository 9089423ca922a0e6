// PNG through libpng's full interface: the simplified one converts gamma, which ruins normal and roughness maps.
#include <algorithm>
#include <array>
#include <csetjmp>
#include <cstdio>

#include <png.h>

#include "host/image/codecs/format.h"

namespace warpath::codecs {
namespace {

class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {
    png_set_read_fn(png_, this, read);
    png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);             // the caller states ours
    png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);  // profiles and text
  }
  ~Reader() { png_destroy_read_struct(&png_, &info_, nullptr); }
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;

  Size read_header() {
    guard([&] { png_read_info(png_, info_); });
    return {png_get_image_width(png_, info_), png_get_image_height(png_, info_)};
  }

  void read_texels(Bitmap& bitmap) {
    constexpr std::size_t best_deflate_ratio = 1032;
    if (png_get_rowbytes(png_, info_) * bitmap.height / best_deflate_ratio > rest_.size()) throw Error("it ends early");
    const bool deep = png_get_bit_depth(png_, info_) == 16;
    png_bytep first = deep ? reinterpret_cast<png_bytep>(allocate<std::uint16_t>(bitmap)) : allocate<png_byte>(bitmap);
    std::vector<png_bytep> rows(bitmap.height);
    for (std::size_t y = 0; y < rows.size(); ++y) rows[y] = first + y * bitmap.width * (deep ? 8 : 4);
    guard([&] {
      png_set_expand(png_);
      png_set_gray_to_rgb(png_);
      png_set_add_alpha(png_, 0xFFFF, PNG_FILLER_AFTER);
      png_set_swap(png_);
      png_read_image(png_, rows.data());
    });
  }

 private:
  // libpng leaves by longjmp, so `calls` must own nothing.
  template <typename Calls>
  void guard(const Calls& calls) {
    if (setjmp(png_jmpbuf(png_)) != 0) throw Error(cause_.data());
    calls();
  }

  static void read(png_structp state, png_bytep into, std::size_t count) {
    std::string_view& rest = static_cast<Reader*>(png_get_io_ptr(state))->rest_;
    if (count > rest.size()) png_error(state, "it ends early");
    std::copy_n(unsigned_data(rest), count, into);
    rest.remove_prefix(count);
  }

  static void fail(png_structp state, png_const_charp message) {
    auto& cause = static_cast<Reader*>(png_get_error_ptr(state))->cause_;
    std::snprintf(cause.data(), cause.size(), "%s", message);
    png_longjmp(state, 1);
  }

  std::string_view rest_;
  std::array<char, 200> cause_{};
  png_structp png_ = png_create_read_struct(PNG_LIBPNG_VER_STRING, this, fail, [](png_structp, png_const_charp) {});
  png_infop info_ = png_create_info_struct(png_);
};

bool matches(std::string_view bytes) { return bytes.starts_with("\x89PNG"); }

Size measure(std::string_view bytes) { return Reader(bytes).read_header(); }

void decode(std::string_view bytes, Bitmap& bitmap) {
  Reader reader(bytes);
  reader.read_header();
  reader.read_texels(bitmap);
}

}  // namespace

const Format png{"PNG", matches, measure, decode};

}  // namespace warpath::codecs
