#include <cerrno>
#include <fstream>
#include <system_error>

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

}  // namespace

void write_exr(const Image& image, const std::filesystem::path& file) {
  colour_of(image);
  std::vector<Imf::Header> headers{make_header(image, "image")};
  std::vector<Imf::FrameBuffer> buffers(1);
  write_provenance(image, headers[0]);
  for (const Channel& channel : image.channels) {
    const Plane values = plane_of(image, channel.name);
    const bool has_ids = channel.ids.size() == values.size();
    const Imf::PixelType type = has_ids ? Imf::UINT : Imf::FLOAT;
    const void* first = has_ids ? static_cast<const void*>(channel.ids.data()) : values.data();
    headers[0].channels().insert(channel.name, Imf::Channel(type));
    buffers[0].insert(channel.name, Imf::Slice::Make(type, first, headers[0].dataWindow()));
  }
  if (image.sums) {
    check_sums_shape(image);
    Imf::Header& header = headers.emplace_back(make_header(image, sums_part_name));
    describe_sums(image, header);
    buffers.push_back(sums_buffer(*image.sums, header));
  }
  replace_file(file, [&](const std::filesystem::path& draft) {
    write_parts(draft, headers, buffers, static_cast<int>(image.height));
  });
}

}  // namespace warpath
