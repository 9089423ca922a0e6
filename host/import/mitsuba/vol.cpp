#include "host/import/mitsuba/vol.h"

#include "host/import/description/transforms.h"
#include "host/import/diagnose.h"

namespace warpath::import::mitsuba {
namespace {

enum Encoding : std::uint32_t { of_floats = 1, of_bytes = 3 };

struct Header {
  std::array<char, 4> signature;
  std::uint32_t encoding;
  GridSize size;
  std::uint32_t channels;
  Float3 low, high;
};
static_assert(sizeof(Header) == 48);

}  // namespace

PlacedGrid read_vol(std::string_view bytes) {
  if (!bytes.starts_with("VOL\3")) throw Error("this is not a .vol grid of version 3; check its name");
  Header header{};
  if (bytes.copy(reinterpret_cast<char*>(&header), sizeof header) < sizeof header) throw truncated();
  bytes.remove_prefix(sizeof header);
  if (header.encoding != of_floats && header.encoding != of_bytes)
    throw Error(fmt::format("its encoding {} is not read; save it as 32-bit floats", header.encoding));
  if (header.channels != 1 && header.channels != 3)
    throw Error(fmt::format("it has {} channels; give 1 or 3", header.channels));
  const std::uint64_t count = checked_voxels(header.size) * header.channels;
  if (bytes.size() < count * (header.encoding == of_floats ? sizeof(float) : 1)) throw truncated();

  std::vector<float> values(count);
  if (header.encoding == of_floats) {
    bytes.copy(reinterpret_cast<char*>(values.data()), count * sizeof(float));
  } else {
    std::ranges::transform(bytes.substr(0, count), values.begin(),
                           [](unsigned char byte) { return static_cast<float>(byte) / 255; });
  }
  return {{header.size, header.channels, std::move(values)},
          translation_by(widen(header.low)) * scaling_by(widen(header.high) - widen(header.low))};
}

}  // namespace warpath::import::mitsuba
