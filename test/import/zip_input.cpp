#include "test/import/zip_input.h"

#include <fmt/format.h>
#include <zlib.h>

namespace warpath::test {
namespace {

// A raw deflate stream is a zlib stream without its 2-byte header and 4-byte checksum.
std::string deflated(const std::string& text) {
  uLongf size = compressBound(text.size());
  std::string packed(size, '\0');
  REQUIRE(compress(reinterpret_cast<Bytef*>(packed.data()), &size, reinterpret_cast<const Bytef*>(text.data()),
                   text.size()) == Z_OK);
  return packed.substr(2, size - 6);
}

}  // namespace

std::string zip(const Files& files, bool deflate) {
  const auto two = [](std::size_t number) { return bytes_of({static_cast<std::uint16_t>(number)}); };
  const auto four = [](std::size_t number) { return bytes_of({static_cast<std::uint32_t>(number)}); };
  std::string archive;
  std::string directory;
  for (const auto& [name, text] : files) {
    const std::string data = deflate ? deflated(text) : text;
    const uLong checksum = crc32(0, reinterpret_cast<const Bytef*>(text.data()), text.size());
    const std::string header = four(20) + two(deflate ? 8 : 0) + four(0) + four(checksum) + four(data.size()) +
                               four(text.size()) + four(name.size());
    directory += fmt::format("PK\1\2{}{}{}{}{}", two(20), header, std::string(10, '\0'), four(archive.size()), name);
    archive += fmt::format("PK\3\4{}{}{}", header, name, data);
  }
  return archive + directory + "PK\5\6" + four(0) + two(files.size()) + two(files.size()) + four(directory.size()) +
         four(archive.size()) + two(0);
}

Files three_mf(const std::string& model, bool deflate, Files others) {
  const std::string index = R"(<Relationships><Relationship Target="/3D/a.model" Id="a"
    Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/></Relationships>)";
  others.insert(others.begin(), {{"[Content_Types].xml", "<Types/>"}, {"_rels/.rels", index}, {"3D/a.model", model}});
  return {{"a.3mf", zip(others, deflate)}};
}

}  // namespace warpath::test
