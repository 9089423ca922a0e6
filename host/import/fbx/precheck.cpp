#include "host/import/fbx/precheck.h"

#include <set>
#include <utility>

#include "host/import/common/node_graph.h"
#include "host/import/fbx/records.h"

namespace warpath::import::fbx {
namespace {

constexpr std::uint64_t oldest_version = 7100;  // that Assimp reads

// A decimal comma makes two numbers of one, and Assimp reads them so.
void refuse_decimal_commas(const Record& record, std::uint64_t length) {
  const std::string_view text = record.data.substr(record.data.find('*') + 1);
  if (std::cmp_less_equal(std::ranges::count(text.substr(0, text.find_first_of("}*")), ','), length)) return;
  throw Error(fmt::format("{:.40} has more than its {} numbers, so it may have decimal commas; export the model again",
                          record.name, length));
}

void check_version(std::uint64_t version) {
  if (version >= oldest_version) return;
  throw Error(fmt::format("this is FBX version {}, which is not read; export it as FBX 2011 or later, or as glTF 2.0",
                          version));
}

}  // namespace

// A node is a "Model" with a number. "C" records connect a child to its parent, and 0 is the root.
void precheck(std::string_view bytes) {
  if (bytes.starts_with(binary_signature) && bytes.size() > 22 && bytes[22] == 1) {
    throw Error("this FBX is big-endian, which is not read; export it again, or as glTF 2.0");
  }
  std::set<std::uint64_t> models;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> connections;
  std::uint64_t corners = 0;
  std::uint64_t decompressed = 0;
  for_each_record(bytes, [&](const Record& record) {
    if (const std::optional<std::uint64_t> length = record.array_length()) {
      if (!record.is_binary) refuse_decimal_commas(record, *length);
      decompressed_limit.check(decompressed += record.array_bytes());
      if (record.name == "PolygonVertexIndex") triangle_limit.check((corners += *length) / 3);
    }
    if (record.name == "FBXVersion") check_version(record.field(0).id);
    if (record.name == "Model" && models.insert(record.field(0).id).second) node_limit.check(models.size());
    if (joins_objects(record)) connections.emplace_back(record.field(1).id, record.field(2).id);
  });
  NodeGraph<std::uint64_t> graph;
  for (const auto& [child, parent] : connections) {
    if (models.contains(child)) graph.link(parent, child);
  }
  graph.check_expansion(0, [](std::uint64_t number) { return std::to_string(number); });
}

}  // namespace warpath::import::fbx
