// The first frame of a GIF, through giflib. What that frame leaves uncovered is transparent.
#include <array>
#include <memory>

#include <gif_lib.h>

#include "host/image/codecs/format.h"
#include "host/image/codecs/memory_file.h"

namespace warpath::codecs {
namespace {

class Reader {
 public:
  explicit Reader(std::string_view bytes) : file_{bytes} {
    const InputFunc read_bytes = [](GifFileType* gif, GifByteType* target, int count) {
      return static_cast<int>(MemoryFile::of(gif->UserData).read(target, count));
    };
    int error = 0;
    gif_.reset(DGifOpen(&file_, read_bytes, &error));
    if (!gif_) fail();
  }
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;

  Size size() const { return {static_cast<std::uint64_t>(gif_->SWidth), static_cast<std::uint64_t>(gif_->SHeight)}; }

  void read(Bitmap& bitmap) {
    const int transparent = find_frame();
    const GifImageDesc& frame = gif_->Image;
    const ColorMapObject* palette = frame.ColorMap != nullptr ? frame.ColorMap : gif_->SColorMap;
    if (palette == nullptr) throw Error("it has no palette");
    if (frame.Width == 0 || frame.Left + frame.Width > gif_->SWidth || frame.Top + frame.Height > gif_->SHeight) {
      throw Error("its frame is empty or lies outside it");
    }
    std::uint8_t* channels = allocate<std::uint8_t>(bitmap);
    std::vector<GifPixelType> row(frame.Width);
    const auto read_rows = [&](int first, int step) {
      for (int y = first; y < frame.Height; y += step) {
        check(DGifGetLine(gif_.get(), row.data(), frame.Width));
        std::uint8_t* texel = channels + 4 * (std::size_t{bitmap.width} * (frame.Top + y) + frame.Left);
        for (const int index : row) {
          const GifColorType color = index < palette->ColorCount ? palette->Colors[index] : GifColorType{};
          const std::uint8_t alpha = index == transparent ? 0 : 255;
          texel = std::ranges::copy(std::array{color.Red, color.Green, color.Blue, alpha}, texel).out;
        }
      }
    };
    if (!frame.Interlace) return read_rows(0, 1);
    read_rows(0, 8);
    for (const int first : {4, 2, 1}) read_rows(first, 2 * first);
  }

 private:
  struct Closer {
    void operator()(GifFileType* gif) const { DGifCloseFile(gif, nullptr); }
  };

  [[noreturn]] void fail() const { throw Error(file_.last_read_was_short ? "it ends early" : "it is damaged"); }

  void check(int status) const {
    if (status == GIF_ERROR) fail();
  }

  // Reads up to the first frame's pixels, and returns the index of its transparent colour.
  int find_frame() {
    GraphicsControlBlock control{.TransparentColor = NO_TRANSPARENT_COLOR};
    GifRecordType record{};
    for (check(DGifGetRecordType(gif_.get(), &record)); record == EXTENSION_RECORD_TYPE;
         check(DGifGetRecordType(gif_.get(), &record))) {
      int code = 0;
      GifByteType* block = nullptr;  // its length, then its bytes
      check(DGifGetExtension(gif_.get(), &code, &block));
      if (code == GRAPHICS_EXT_FUNC_CODE && block != nullptr) check(DGifExtensionToGCB(block[0], block + 1, &control));
      while (block != nullptr) check(DGifGetExtensionNext(gif_.get(), &block));
    }
    if (record != IMAGE_DESC_RECORD_TYPE) throw Error("it has no frame");
    check(DGifGetImageDesc(gif_.get()));
    return control.TransparentColor;
  }

  MemoryFile file_;
  std::unique_ptr<GifFileType, Closer> gif_;
};

bool matches(std::string_view bytes) { return bytes.starts_with("GIF87a") || bytes.starts_with("GIF89a"); }

Size measure(std::string_view bytes) { return Reader(bytes).size(); }

void decode(std::string_view bytes, Bitmap& bitmap) { Reader(bytes).read(bitmap); }

}  // namespace

const Format gif{"GIF", matches, measure, decode};

}  // namespace warpath::codecs
