#include "host/image/exr/read_exr.h"

#include <algorithm>
#include <cstring>

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfIO.h>
#include <ImfInputPart.h>
#include <ImfIntAttribute.h>
#include <ImfMultiPartInputFile.h>
#include <ImfPartType.h>
#include <ImfStandardAttributes.h>
#include <fmt/format.h>

#include <warpath/error.h>
#include <warpath/layers.h>

#include "bvh/build/large_array.h"
#include "host/image/exr/colour_space.h"
#include "host/image/exr/format.h"
#include "host/image/exr/layers.h"
#include "host/image/gbuffer_channels.h"
#include "host/image/planes.h"
#include "host/image/read.h"
#include "host/system/one_line.h"

namespace warpath {
namespace {

constexpr std::size_t max_part_values = std::size_t{1} << 35;
constexpr int max_tile_side = 16384;

class MemoryStream : public Imf::IStream {
 public:
  MemoryStream(std::string_view bytes, const std::string& name) : Imf::IStream(name.c_str()), bytes_(bytes) {}

  bool isStatelessRead() const override { return true; }
  std::int64_t size() override { return std::ssize(bytes_); }
  std::uint64_t tellg() override { return position_; }
  void seekg(std::uint64_t position) override { position_ = position; }

  std::int64_t read(void* target, std::uint64_t count, std::uint64_t offset) override {
    return offset > bytes_.size() ? 0 : bytes_.copy(static_cast<char*>(target), count, offset);
  }

  bool read(char* target, int count) override {
    if (read(target, count, position_) != count) throw std::runtime_error("unexpected end of file");
    position_ += count;
    return position_ < bytes_.size();
  }

 private:
  std::string_view bytes_;
  std::uint64_t position_ = 0;
};

// A channel of the file, and what it becomes.
struct Source {
  std::string stored;
  std::string name;
  float scale = 1;
  bool may_hold_ids = false;
};

std::vector<PartOutline> outline(const Imf::MultiPartInputFile& exr) {
  std::vector<PartOutline> parts(exr.parts());
  for (int index = 0; index < exr.parts(); ++index) {
    const Imf::Header& header = exr.header(index);
    if (header.hasName()) parts[index].name = header.name();
    if (parts[index].name == sums_part_name) continue;
    for (auto channel = header.channels().begin(); channel != header.channels().end(); ++channel) {
      parts[index].channels.emplace_back(channel.name());
    }
  }
  return parts;
}

Image image_of_windows(const Imf::Header& header, const std::string& name) {
  const Imath::Box2i& data = header.dataWindow();
  const Imath::Box2i& display = header.displayWindow();
  const auto extent = [](int low, int high) { return std::int64_t{high} - low + 1; };
  Image image = image_of_size(extent(data.min.x, data.max.x), extent(data.min.y, data.max.y), name);
  image.left = static_cast<std::int32_t>(std::int64_t{data.min.x} - display.min.x);
  image.top = static_cast<std::int32_t>(std::int64_t{data.min.y} - display.min.y);
  image.frame_width = static_cast<std::uint32_t>(extent(display.min.x, display.max.x));
  image.frame_height = static_cast<std::uint32_t>(extent(display.min.y, display.max.y));
  return image;
}

// MeanVariance, or else pbrt's variance of one sample over its count of samples.
void add_variance(const Imf::Header& header, const std::string& prefix, std::vector<Source>& sources) {
  const auto add = [&](const char* layer, float scale) {
    const auto stored = [&](const char* colour) { return fmt::format("{}{}.{}", prefix, layer, colour); };
    const auto present = [&](const char* colour) { return header.channels().findChannel(stored(colour)) != nullptr; };
    if (!std::ranges::all_of(colour_names, present)) return false;
    for (std::size_t at = 0; at < 3; ++at) sources.push_back({stored(colour_names[at]), variance_names[at], scale});
    return true;
  };
  if (add("MeanVariance", 1)) return;
  const auto* samples = header.findTypedAttribute<Imf::IntAttribute>("samplesPerPixel");
  if (samples && samples->value() > 1) add("Variance", 1.0F / static_cast<float>(samples->value()));
}

void add_further_layers(const PartOutline& part, std::vector<Source>& sources) {
  for (const std::string& channel : part.channels) {
    if (std::ranges::count(sources, channel, &Source::stored) == 0)
      sources.push_back({channel, channel, 1, is_gbuffer_channel({channel})});
  }
}

// Refuses, before memory is set aside for it, a part that cannot be read.
void check_part(Imf::MultiPartInputFile& exr, int part, std::size_t values, const std::string& name) {
  if (Imf::isDeepData(exr.header(part).type())) throw Error(fmt::format("{}: it is a deep image; flatten it", name));
  if (values > max_part_values) {
    throw Error(fmt::format("{}: it holds {} values in one part, and the limit is {}; crop it or drop some layers",
                            name, values, max_part_values));
  }
  if (!exr.partComplete(part)) throw Error(fmt::format("{}: it is cut short; copy or write it again", name));
}

void read_part(Imf::MultiPartInputFile& exr, int index, const Imf::FrameBuffer& buffer) {
  Imf::InputPart part(exr, index);
  part.setFrameBuffer(buffer);
  part.readPixels(part.header().dataWindow().min.y, part.header().dataWindow().max.y);
}

void read_channels(Imf::MultiPartInputFile& exr, int part, const std::vector<Source>& sources, Image& image) {
  image.channels.resize(sources.size());
  for_each_index(sources.size(), [&](std::size_t at) {
    image.channels[at] = {sources[at].name, std::vector<float>(count_pixels(image))};
  });
  Imf::FrameBuffer buffer;
  for (std::size_t at = 0; at < sources.size(); ++at) {
    if (buffer.findSlice(sources[at].stored)) continue;
    Channel& channel = image.channels[at];
    const Imf::Header& header = exr.header(part);
    const bool has_ids = sources[at].may_hold_ids && header.channels()[sources[at].stored].type == Imf::UINT;
    if (has_ids) channel.ids.resize(channel.values.size());
    const void* first = has_ids ? static_cast<void*>(channel.ids.data()) : channel.values.data();
    buffer.insert(sources[at].stored, Imf::Slice::Make(has_ids ? Imf::UINT : Imf::FLOAT, first, header.dataWindow()));
  }
  read_part(exr, part, buffer);
  for (std::size_t at = 0; at < sources.size(); ++at) {
    std::ranges::copy(image.channels[at].ids, image.channels[at].values.begin());
    if (at > 0 && sources[at].stored == sources[0].stored) image.channels[at].values = image.channels[0].values;
    if (sources[at].scale == 1) continue;
    for (float& value : image.channels[at].values) value *= sources[at].scale;
  }
}

void read_sums(Imf::MultiPartInputFile& exr, int part, const std::string& name, Image& image) {
  const Imf::Header& header = exr.header(part);
  FilmSums sums = read_sums_description(header, name);
  if (header.dataWindow() != exr.header(0).dataWindow()) {
    throw Error(fmt::format("{}: its sums and its picture differ in size; use the file as warpath wrote it", name));
  }
  const std::size_t words = 4 * count_pixels(image) * sums.channels.size();
  check_part(exr, part, 2 * words, name);
  sums.words.resize(words);
  read_part(exr, part, sums_buffer(sums, header));
  verify_sums(header, name, sums);
  image.sums = std::move(sums);
}

bool has_sums(const Imf::MultiPartInputFile& exr) {
  return exr.parts() > 1 && exr.header(1).hasName() && exr.header(1).name() == sums_part_name;
}

Image read_file_parts(Imf::MultiPartInputFile& exr, const std::string& name, const ExrRequest& request) {
  const std::vector<PartOutline> parts = outline(exr);
  const ColourLayer layer = choose_layer(parts, request.layer, name);
  const Imf::Header& header = exr.header(layer.part);
  Image image = image_of_windows(header, name);
  if (request.extent == ExrExtent::size) return image;

  std::vector<Source> sources = {{layer.colour[0], "R"}, {layer.colour[1], "G"}, {layer.colour[2], "B"}};
  if (!layer.alpha.empty()) sources.push_back({layer.alpha, "A"});
  if (request.extent != ExrExtent::colour) add_variance(header, layer.prefix, sources);
  read_provenance(header, name, image);
  const bool whole = request.extent == ExrExtent::everything;
  if (whole && layer.prefix.empty()) add_further_layers(parts[layer.part], sources);
  check_part(exr, layer.part, count_pixels(image) * parts[layer.part].channels.size(), name);
  read_channels(exr, layer.part, sources, image);
  if (whole && image.provenance && has_sums(exr)) read_sums(exr, 1, name, image);
  return image;
}

ImageLayer read_any_layer(Imf::MultiPartInputFile& exr, const std::string& name, const std::string& wanted) {
  const std::vector<PartOutline> parts = outline(exr);
  const std::optional<AnyLayer> layer = choose_any_layer(parts, wanted, name);
  if (!layer) return {"", read_file_parts(exr, name, {.extent = ExrExtent::colour})};
  Image image = image_of_windows(exr.header(layer->part), name);
  read_provenance(exr.header(layer->part), name, image);
  std::vector<Source> sources;
  sources.reserve(layer->stored.size());
  for (std::size_t at = 0; at < layer->stored.size(); ++at)
    sources.push_back({layer->stored[at], layer->names[at], 1, layer->stored.size() == 1});
  check_part(exr, layer->part, count_pixels(image) * parts[layer->part].channels.size(), name);
  read_channels(exr, layer->part, sources, image);
  return {layer->name, std::move(image)};
}

// The data window, as RGBA.
std::vector<float> read_texels(Imf::MultiPartInputFile& exr, const ColourLayer& layer, const Image& image) {
  std::vector<float> texels;
  bvh::resize_large(texels, 4 * count_pixels(image));
  const std::array stored{layer.colour[0], layer.colour[1], layer.colour[2], layer.alpha};
  Imf::FrameBuffer buffer;
  for (std::size_t at = 0; at < stored.size(); ++at) {
    if (stored[at].empty() || buffer.findSlice(stored[at])) continue;
    buffer.insert(stored[at], Imf::Slice::Make(Imf::FLOAT, &texels[at], exr.header(layer.part).dataWindow(),
                                               4 * sizeof(float), 4 * sizeof(float) * image.width));
  }
  read_part(exr, layer.part, buffer);
  const bool grey = stored[0] == stored[1];
  for_each_index(image.height, [&](std::size_t y) {
    for (float *texel = &texels[4 * y * image.width], *end = texel + 4 * image.width; texel != end; texel += 4) {
      if (grey) texel[1] = texel[2] = texel[0];
      if (layer.alpha.empty()) texel[3] = 1;
    }
  });
  return texels;
}

std::vector<float> in_display_window(std::vector<float> data, const Image& image, float alpha_outside) {
  if (image.left == 0 && image.top == 0 && image.width == image.frame_width && image.height == image.frame_height) {
    return data;
  }
  std::vector<float> frame(std::size_t{4} * image.frame_width * image.frame_height);
  for_each_index(image.frame_height, [&](std::size_t row) {
    const std::int64_t y = static_cast<std::int64_t>(row) - image.top;
    for (std::int64_t column = 0; column < image.frame_width; ++column) {
      const std::int64_t x = column - image.left;
      float* texel = &frame[4 * (row * image.frame_width + column)];
      texel[3] = alpha_outside;
      const bool has_data = x >= 0 && x < image.width && y >= 0 && y < image.height;
      if (has_data) std::copy_n(&data[4 * (y * image.width + x)], 4, texel);
    }
  });
  return frame;
}

ExrBitmap read_bitmap(Imf::MultiPartInputFile& exr, const std::string& name) {
  const std::vector<PartOutline> parts = outline(exr);
  const ColourLayer layer = choose_layer(parts, {}, name);
  const Imf::Header& header = exr.header(layer.part);
  const Image image = image_of_windows(header, name);
  check_part(exr, layer.part, count_pixels(image) * parts[layer.part].channels.size(), name);
  const bool has_alpha = !layer.alpha.empty();
  std::vector<float> texels = in_display_window(read_texels(exr, layer, image), image, has_alpha ? 0 : 1);
  convert_to_rec709(header, texels);
  return {{name, image.frame_width, image.frame_height, std::move(texels)},
          has_alpha,
          Imf::hasEnvmap(header) && Imf::envmap(header) == Imf::ENVMAP_CUBE};
}

// Calls `read` with the open file, and turns what either throws into an Error that names the file.
template <typename Read>
auto open_and_read(Imf::ContextInitializer source, const std::string& name, const Read& read) {
  try {
    // Left to itself, OpenEXR prints each error as well as throwing it.
    source.setErrorHandler([](exr_const_context_t, exr_result_t, const char*) {});
    source.setMaxTileSize(max_tile_side, max_tile_side);
    Imf::MultiPartInputFile exr(name.c_str(), source, exr_threads());
    return read(exr);
  } catch (const Error& error) {
    throw Error(one_line(error.what()));
  } catch (const std::bad_alloc&) {
    throw Error(fmt::format("{}: there is not enough memory to read it; free some", name), Error::Kind::system);
  } catch (const std::exception& failure) {
    throw Error(one_line(
        fmt::format("{}: the EXR is damaged or cut short ({}); copy or write it again", name, failure.what())));
  }
}

template <typename Read>
auto open_and_read(std::string_view bytes, const std::string& name, const Read& read) {
  MemoryStream stream(bytes, name);
  return open_and_read(Imf::ContextInitializer().setInputStream(&stream), name.empty() ? "image" : name, read);
}

}  // namespace

Image read_exr(const std::filesystem::path& file, const ExrRequest& request) {
  return open_and_read(Imf::ContextInitializer(), file, [&](auto& exr) { return read_file_parts(exr, file, request); });
}

ImageLayer read_exr_layer(const std::filesystem::path& file, const std::string& wanted) {
  return open_and_read(Imf::ContextInitializer(), file, [&](auto& exr) { return read_any_layer(exr, file, wanted); });
}

std::vector<std::string> list_exr_layers(const std::filesystem::path& file) {
  return open_and_read(Imf::ContextInitializer(), file, [](auto& exr) { return layer_names(outline(exr)); });
}

Image decode_exr(std::string_view bytes, const std::string& name, const ExrRequest& request) {
  return open_and_read(bytes, name, [&](auto& exr) { return read_file_parts(exr, name, request); });
}

std::optional<Image> describe_checkpoint(const std::filesystem::path& file) {
  return open_and_read(Imf::ContextInitializer(), file, [&](auto& exr) -> std::optional<Image> {
    Image image = image_of_windows(exr.header(0), file);
    read_provenance(exr.header(0), file, image);
    return image.provenance && has_sums(exr) ? std::optional(image) : std::nullopt;
  });
}

ExrBitmap decode_exr_bitmap(std::string_view bytes, const std::string& name) {
  return open_and_read(bytes, name, [&](auto& exr) { return read_bitmap(exr, name); });
}

}  // namespace warpath
