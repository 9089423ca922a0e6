// Radiance pictures (Ward, "Real Pixels", Graphics Gems II): three mantissas and a shared exponent a pixel.
#include <array>
#include <cmath>
#include <locale>
#include <span>
#include <sstream>

#include "host/image/codecs/byte_cursor.h"
#include "host/image/codecs/format.h"

namespace warpath::codecs {
namespace {

using Rgbe = std::array<std::uint8_t, 4>;

struct Header {
  Size size;
  bool from_bottom = false;
  bool from_right = false;
  bool by_columns = false;  // each scan line is a column
};

// EXPOSURE lines are passed over, as other renderers pass over them: a sky then has the same brightness in all.
Header read_header(ByteCursor& in) {
  for (std::string_view line = in.line(); !line.empty(); line = in.line()) {
    if (line.starts_with("FORMAT=32-bit_rle_xyze")) throw Error("its pixels are XYZ, not RGB");
  }
  std::istringstream words{std::string(in.line())};
  words.imbue(std::locale::classic());
  std::string rows;
  std::string columns;
  Size size;
  words >> rows >> size.height >> columns >> size.width;
  const bool by_columns = rows.ends_with('X');
  if (by_columns) {
    std::swap(rows, columns);
    std::swap(size.height, size.width);
  }
  if (!words || (rows != "-Y" && rows != "+Y") || (columns != "+X" && columns != "-X")) {
    throw Error("its size is not given as -Y HEIGHT +X WIDTH, or in another order of those");
  }
  return {size, rows == "+Y", columns == "-X", by_columns};
}

// Each channel by itself, as runs and literal stretches.
void read_planar_row(ByteCursor& in, std::span<Rgbe> row) {
  for (std::size_t channel = 0; channel < 4; ++channel) {
    for (std::size_t x = 0; x < row.size();) {
      const std::uint8_t code = in.byte();
      const bool run = code > 128;
      const std::size_t end = x + (run ? code - 128 : code);
      if (end > row.size()) throw Error("a run passes the end of its row");
      const std::uint8_t repeated = run ? in.byte() : 0;
      for (; x < end; ++x) row[x][channel] = run ? repeated : in.byte();
    }
  }
}

// Whole pixels. In the format's first coding, (1, 1, 1, n) repeats the last pixel, and a further one adds a byte to n.
void read_flat_row(ByteCursor& in, std::span<Rgbe> row) {
  int shift = 0;
  for (std::size_t x = 0; x < row.size();) {
    const Rgbe pixel{in.byte(), in.byte(), in.byte(), in.byte()};
    if (x == 0 || pixel[0] != 1 || pixel[1] != 1 || pixel[2] != 1) {
      row[x++] = pixel;
      shift = 0;
      continue;
    }
    const std::size_t end = x + (std::size_t{pixel[3]} << shift);
    if (end > row.size() || shift > 8) throw Error("a run passes the end of its row");
    for (; x < end; ++x) row[x] = row[x - 1];
    shift += 8;
  }
}

void read_row(ByteCursor& in, std::span<Rgbe> row) {
  in.require(4);
  const std::uint8_t* mark = unsigned_data(in.rest());
  if (row.size() < 8 || mark[0] != 2 || mark[1] != 2 || mark[2] >= 128) return read_flat_row(in, row);
  if (mark[2] * 256U + mark[3] != row.size()) throw Error("a row has the wrong length");
  in.take(4);
  read_planar_row(in, row);
}

bool matches(std::string_view bytes) { return bytes.starts_with("#?"); }

Size measure(std::string_view bytes) {
  ByteCursor in(bytes);
  return read_header(in).size;
}

void decode(std::string_view bytes, Bitmap& bitmap) {
  ByteCursor in(bytes);
  const Header header = read_header(in);
  std::vector<Rgbe> row(header.by_columns ? bitmap.height : bitmap.width);
  const std::size_t lines = header.by_columns ? bitmap.width : bitmap.height;
  // A dry run shows that all the rows are there, before their memory is taken.
  ByteCursor trial = in;
  for (std::size_t line = 0; line < lines; ++line) read_row(trial, row);

  std::array<float, 256> scales{};
  for (int exponent = 1; exponent < 256; ++exponent) scales[exponent] = std::ldexp(1.0F, exponent - 136);
  float* channels = allocate<float>(bitmap);
  for (std::size_t line = 0; line < lines; ++line) {
    read_row(in, row);
    for (std::size_t along = 0; along < row.size(); ++along) {
      const std::size_t x = header.by_columns ? line : along;
      const std::size_t y = header.by_columns ? along : line;
      float* out = channels + 4 * ((header.from_bottom ? bitmap.height - 1 - y : y) * bitmap.width +
                                   (header.from_right ? bitmap.width - 1 - x : x));
      for (std::size_t channel = 0; channel < 3; ++channel) *out++ = row[along][channel] * scales[row[along][3]];
      *out = 1;
    }
  }
}

}  // namespace

const Format radiance{"Radiance", matches, measure, decode};

}  // namespace warpath::codecs
