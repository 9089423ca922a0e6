// The first image of a TIFF, through libtiff. Its RGBA interface reads every colour model, but rounds to 8 bits and
// multiplies by alpha. So plain grey and RGB images are read as samples, and only the others through that interface.
#include <array>
#include <cstdio>
#include <limits>
#include <memory>
#include <optional>

#include <Imath/half.h>
#include <fmt/format.h>
#include <tiffio.h>

#include "host/image/codecs/format.h"
#include "host/image/codecs/memory_file.h"
#include "host/image/codecs/texels.h"

namespace warpath::codecs {
namespace {

constexpr tmsize_t max_tile_bytes = tmsize_t{1} << 30;

class Reader {
 public:
  explicit Reader(std::string_view bytes) : file_{bytes} {
    const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(TIFFOpenOptionsAlloc(),
                                                                                   TIFFOpenOptionsFree);
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), record_error, this);
    TIFFOpenOptionsSetWarningHandlerExtR(options.get(), record_warning, this);
    tiff_.reset(TIFFClientOpenExt(
        "", "r", &file_,
        [](thandle_t file, void* target, tmsize_t size) -> tmsize_t { return MemoryFile::of(file).read(target, size); },
        [](thandle_t, void*, tmsize_t) -> tmsize_t { return 0; },
        [](thandle_t file, toff_t offset, int origin) { return MemoryFile::of(file).seek(offset, origin); },
        [](thandle_t) { return 0; }, [](thandle_t file) { return MemoryFile::of(file).bytes.size(); }, map,
        [](thandle_t, void*, toff_t) {}, options.get()));
    check(tiff_ != nullptr);
    const auto photometric = field<std::uint16_t>(TIFFTAG_PHOTOMETRIC);
    colours_ = photometric == PHOTOMETRIC_RGB ? 3 : photometric == PHOTOMETRIC_MINISBLACK ? 1 : 0;
    samples_ = field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL);
    bits_ = field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE);
    format_ = field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT);
    std::array<char, 1024> cause{};
    const bool has_codec = TIFFIsCODECConfigured(field<std::uint16_t>(TIFFTAG_COMPRESSION)) != 0;
    if (!has_codec) throw UnreadVariant("a TIFF with an unknown compression");
    if (!is_plain() && (format_ == SAMPLEFORMAT_INT || TIFFRGBAImageOK(tiff_.get(), cause.data()) == 0)) {
      throw UnreadVariant(fmt::format("a TIFF with an unusual kind of {}-bit sample", bits_));
    }
  }
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;

  Size size() const { return {field<std::uint32_t>(TIFFTAG_IMAGEWIDTH), field<std::uint32_t>(TIFFTAG_IMAGELENGTH)}; }

  void read(Bitmap& bitmap) {
    if (!is_plain()) {
      auto* raster = reinterpret_cast<std::uint32_t*>(allocate<std::uint8_t>(bitmap));
      return check(
          TIFFReadRGBAImageOriented(tiff_.get(), bitmap.width, bitmap.height, raster, ORIENTATION_TOPLEFT, 1) != 0);
    }
    const bool is_premultiplied = find_alpha() == EXTRASAMPLE_ASSOCALPHA;
    if (format_ == SAMPLEFORMAT_IEEEFP) {
      bits_ == 16 ? read_samples<Imath::half, float>(bitmap) : read_samples<float, float>(bitmap);
    } else {
      bits_ == 16 ? read_samples<std::uint16_t, std::uint16_t>(bitmap)
                  : read_samples<std::uint8_t, std::uint8_t>(bitmap);
    }
    if (is_premultiplied) divide_by_alpha(bitmap);
  }

 private:
  // A tile or a scan line, of all the samples or of one.
  struct Chunk {
    std::size_t left, top, width, height;
    std::size_t first_sample, samples;
  };

  static int record_error(TIFF* /*tiff*/, void* reader, const char* /*module*/, const char* format, va_list values) {
    auto& cause = static_cast<Reader*>(reader)->cause_;
    if (cause[0] == '\0') std::vsnprintf(cause.data(), cause.size(), format, values);
    return 1;
  }

  // libtiff calls extra samples that the file does not declare unspecified, and only this warning tells the two apart.
  static int record_warning(TIFF* /*tiff*/, void* reader, const char* /*module*/, const char* format,
                            va_list /*values*/) {
    if (std::string_view(format).find("as ExtraSamples") != std::string_view::npos)
      static_cast<Reader*>(reader)->has_undeclared_samples_ = true;
    return 1;
  }

  static int map(thandle_t file, void** start, toff_t* size) {
    *start = const_cast<char*>(MemoryFile::of(file).bytes.data());
    *size = MemoryFile::of(file).bytes.size();
    return 1;
  }

  void check(bool succeeded) const {
    if (!succeeded) throw Error(cause_[0] == '\0' ? "it is damaged" : cause_.data());
  }

  template <typename Value>
  Value field(std::uint32_t tag) const {
    Value value = 0;
    TIFFGetFieldDefaulted(tiff_.get(), tag, &value);
    return value;
  }

  bool is_plain() const {
    const bool integers = format_ == SAMPLEFORMAT_UINT && (bits_ == 8 || bits_ == 16);
    const bool floats = format_ == SAMPLEFORMAT_IEEEFP && (bits_ == 16 || bits_ == 32);
    return colours_ > 0 && samples_ >= colours_ && (integers || floats);
  }

  // Sets `alpha_` to the first extra sample that is alpha, and returns its kind. An unspecified one holds other data,
  // such as a saved selection. Programs that declare none mean the first as alpha.
  std::uint16_t find_alpha() {
    std::uint16_t extras = 0;
    const std::uint16_t* kinds = nullptr;
    TIFFGetFieldDefaulted(tiff_.get(), TIFFTAG_EXTRASAMPLES, &extras, &kinds);
    for (std::size_t extra = 0; extra < extras && colours_ + extra < samples_; ++extra) {
      if (kinds[extra] == EXTRASAMPLE_UNSPECIFIED) continue;
      alpha_ = colours_ + extra;
      return kinds[extra];
    }
    if (has_undeclared_samples_ && samples_ > colours_) alpha_ = colours_;
    return EXTRASAMPLE_UNSPECIFIED;
  }

  // One past the last sample of a pixel that is needed.
  std::size_t end_of_samples() const { return alpha_ ? *alpha_ + 1 : colours_; }

  template <typename Sample, typename Channel>
  void read_samples(Bitmap& bitmap) {
    TIFF* const tiff = tiff_.get();
    const bool tiled = TIFFIsTiled(tiff) != 0;
    const bool planar = field<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
    Chunk chunk{.width = tiled ? field<std::uint32_t>(TIFFTAG_TILEWIDTH) : bitmap.width,
                .height = tiled ? field<std::uint32_t>(TIFFTAG_TILELENGTH) : 1,
                .samples = planar ? 1 : samples_};
    const tmsize_t bytes = tiled ? TIFFTileSize(tiff) : TIFFScanlineSize(tiff);
    if (bytes <= 0 || bytes > max_tile_bytes) throw Error("its tiles or rows are empty or too large");
    std::vector<Sample> buffer(std::max(chunk.width * chunk.height * chunk.samples, bytes / sizeof(Sample) + 1));
    Channel* channels = allocate<Channel>(bitmap);
    for (; chunk.first_sample < end_of_samples(); chunk.first_sample += chunk.samples) {
      for (chunk.top = 0; chunk.top < bitmap.height; chunk.top += chunk.height) {
        for (chunk.left = 0; chunk.left < bitmap.width; chunk.left += chunk.width) {
          check((tiled ? TIFFReadTile(tiff, buffer.data(), chunk.left, chunk.top, 0, chunk.first_sample)
                       : TIFFReadScanline(tiff, buffer.data(), chunk.top, chunk.first_sample)) >= 0);
          place(buffer.data(), chunk, bitmap, channels);
        }
      }
    }
  }

  // As in libtiff's RGBA interface, the four orientations that transpose the image only flip it.
  template <typename Sample, typename Channel>
  void place(const Sample* samples, const Chunk& chunk, const Bitmap& bitmap, Channel* channels) const {
    constexpr Channel opaque = std::is_integral_v<Channel> ? std::numeric_limits<Channel>::max() : 1;
    const int corner = (field<std::uint16_t>(TIFFTAG_ORIENTATION) - 1) % 4;  // clockwise from the top left
    const std::size_t end_sample = std::min(chunk.first_sample + chunk.samples, end_of_samples());
    for (std::size_t y = chunk.top; y < std::min<std::size_t>(chunk.top + chunk.height, bitmap.height); ++y) {
      Channel* row = channels + std::size_t{4} * bitmap.width * (corner >= 2 ? bitmap.height - 1 - y : y);
      for (std::size_t x = chunk.left; x < std::min<std::size_t>(chunk.left + chunk.width, bitmap.width); ++x) {
        const Sample* from = samples + ((y - chunk.top) * chunk.width + x - chunk.left) * chunk.samples;
        Channel* texel = row + 4 * (corner == 1 || corner == 2 ? bitmap.width - 1 - x : x);
        if (chunk.first_sample == 0) std::fill_n(texel, 3, *from)[0] = opaque;
        for (std::size_t sample = chunk.first_sample; sample < end_sample; ++sample, ++from) {
          if (sample < colours_) texel[sample] = *from;
          if (sample == alpha_) texel[3] = *from;
        }
      }
    }
  }

  MemoryFile file_;
  std::array<char, 200> cause_{};
  std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff_{nullptr, TIFFClose};
  std::size_t colours_ = 0;  // 1 for grey, 3 for RGB, and 0 for the other models
  std::size_t samples_ = 0;
  std::optional<std::size_t> alpha_;  // which of the samples it is
  bool has_undeclared_samples_ = false;
  int bits_ = 0;
  int format_ = 0;
};

bool matches(std::string_view bytes) {
  using namespace std::string_view_literals;
  const std::string_view start = bytes.substr(0, 4);
  return start == "II*\0"sv || start == "MM\0*"sv || start == "II+\0"sv || start == "MM\0+"sv;
}

Size measure(std::string_view bytes) { return Reader(bytes).size(); }

void decode(std::string_view bytes, Bitmap& bitmap) { Reader(bytes).read(bitmap); }

}  // namespace

const Format tiff{"TIFF", matches, measure, decode};

}  // namespace warpath::codecs
