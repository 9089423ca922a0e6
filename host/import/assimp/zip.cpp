// Assimp exports functions of its own named zip_open and zip_close, so this file must not call libzip's.
#include "host/import/assimp/zip.h"

#include <array>
#include <memory>

#include <zip.h>

#include "host/import/limits.h"

namespace warpath::import::assimp {
namespace {

using Archive = std::unique_ptr<zip_t, decltype(&zip_discard)>;

Archive open_archive(std::string_view bytes) {
  zip_source_t* source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr);
  if (source == nullptr) throw std::bad_alloc();
  Archive archive(zip_open_from_source(source, ZIP_RDONLY, nullptr), zip_discard);
  if (!archive) zip_source_free(source);
  return archive;
}

// The text grows with the data, since a damaged directory may state any size.
std::string read_entry(zip_t* archive, const zip_stat_t& entry) {
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(zip_fopen_index(archive, entry.index, 0), zip_fclose);
  std::string contents;
  std::array<char, 1 << 14> block{};
  while (file && contents.size() < entry.size) {
    const zip_int64_t size = zip_fread(file.get(), block.data(), block.size());
    if (size <= 0) break;
    contents.append(block.data(), size);
  }
  return contents;
}

}  // namespace

std::vector<std::string> unzip_matching(std::string_view archive, std::string_view suffix) {
  const Archive zip = open_archive(archive);
  if (!zip) return {};
  std::vector<zip_stat_t> matching;
  std::uint64_t total = 0;
  for (zip_int64_t i = 0; i < zip_get_num_entries(zip.get(), 0); ++i) {
    zip_stat_t entry;
    if (zip_stat_index(zip.get(), i, 0, &entry) != 0) continue;
    decompressed_limit.check(entry.size);
    decompressed_limit.check(total += entry.size);
    if (std::string_view(entry.name).ends_with(suffix)) matching.push_back(entry);
  }
  std::vector<std::string> contents;
  contents.reserve(matching.size());
  for (const zip_stat_t& entry : matching) contents.push_back(read_entry(zip.get(), entry));
  return contents;
}

}  // namespace warpath::import::assimp
