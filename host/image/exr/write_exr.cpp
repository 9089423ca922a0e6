#include <algorithm>
#include <cerrno>
#include <fstream>
#include <system_error>

#include <Imath/half.h>
#include <ImfChannelList.h>
#include <ImfChromaticitiesAttribute.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfMultiPartOutputFile.h>
#include <ImfOutputPart.h>
#include <ImfPartType.h>
#include <ImfStdIO.h>

#include <warpath/image.h>

#include "host/image/exr/format.h"
#include "host/image/gbuffer_channels.h"
#include "host/image/planes.h"
#include "host/system/files.h"

namespace warpath {
namespace {

Imf::Header make_header(const Image& image, const char* part_name) {
  const Imath::V2i size(image.width, image.height);
  const Imath::V2i frame(image.frame_width, image.frame_height);
  const Imath::V2i corner(image.left, image.top);
  const Imath::V2i one(1, 1);
  Imf::Header header(Imath::Box2i({0, 0}, (frame.x > 0 && frame.y > 0 ? frame : size) - one),
                     Imath::Box2i(corner, corner + size - one));
  header.setName(part_name);
  header.setType(Imf::SCANLINEIMAGE);
  header.compression() = Imf::ZIP_COMPRESSION;
  header.zipCompressionLevel() = 1;
  header.insert("chromaticities", Imf::ChromaticitiesAttribute(Imf::Chromaticities()));  // Rec. 709
  return header;
}

void write_parts(const std::filesystem::path& file, const std::vector<Imf::Header>& headers,
                 const std::vector<Imf::FrameBuffer>& buffers, int rows) {
  std::ofstream stream(file, std::ios::binary);
  try {
    Imf::StdOFStream output(stream, file.c_str());
    Imf::MultiPartOutputFile exr(output, headers.data(), static_cast<int>(headers.size()), false, exr_threads());
    for (int index = 0; index < exr.parts(); ++index) {
      Imf::OutputPart part(exr, index);
      part.setFrameBuffer(buffers[index]);
      part.writePixels(rows);
    }
  } catch (const std::exception&) {
    if (stream) throw;  // otherwise the system's cause is the clearer one
  }
  // The last writes happen in destructors, which hide their failures from all but the stream.
  stream.close();
  if (!stream) throw std::system_error(errno != 0 ? errno : EIO, std::generic_category());
}

bool is_left_out_of_half(const std::string& name) {
  return std::ranges::count(variance_names, name) + std::ranges::count(catcher_names, name) > 0;
}

// Eleven bits are enough for colours and directions, but not for places.
bool fits_half(std::string_view name) {
  return !name.starts_with("P.") && name != "Z" && !name.starts_with(gbuffer_prefix);
}

std::vector<Imath::half> to_halves(Plane values) {
  constexpr auto most = static_cast<float>(HALF_MAX);
  std::vector<Imath::half> halves(values.size());
  std::ranges::transform(values, halves.begin(),
                         [&](float value) { return Imath::half(std::clamp(value, -most, most)); });
  return halves;
}

void write_exr_as(const Image& image, const std::filesystem::path& file, bool half) {
  colour_of(image);
  std::vector<Imf::Header> headers{make_header(image, "image")};
  std::vector<Imf::FrameBuffer> buffers(1);
  write_provenance(image, headers[0]);
  const auto add = [&](const std::string& name, Imf::PixelType type, const void* first) {
    headers[0].channels().insert(name, Imf::Channel(type));
    buffers[0].insert(name, Imf::Slice::Make(type, first, headers[0].dataWindow()));
  };
  std::vector<std::vector<Imath::half>> halves;
  for (const Channel& channel : image.channels) {
    if (half && is_left_out_of_half(channel.name)) continue;
    const Plane values = plane_of(image, channel.name);
    if (channel.ids.size() == values.size()) {
      add(channel.name, Imf::UINT, channel.ids.data());
    } else if (half && fits_half(channel.name)) {
      add(channel.name, Imf::HALF, halves.emplace_back(to_halves(values)).data());
    } else {
      add(channel.name, Imf::FLOAT, values.data());
    }
  }
  if (image.sums && !half) {
    check_sums_shape(image);
    Imf::Header& header = headers.emplace_back(make_header(image, sums_part_name));
    describe_sums(image, header);
    buffers.push_back(sums_buffer(*image.sums, header));
  }
  replace_file(file, [&](const std::filesystem::path& draft) {
    write_parts(draft, headers, buffers, static_cast<int>(image.height));
  });
}

}  // namespace

void write_exr(const Image& image, const std::filesystem::path& file) { write_exr_as(image, file, false); }
void write_half_exr(const Image& image, const std::filesystem::path& file) { write_exr_as(image, file, true); }

}  // namespace warpath
