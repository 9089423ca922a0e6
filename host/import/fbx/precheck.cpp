#include "host/import/fbx/precheck.h"

#include <array>
#include <charconv>
#include <set>
#include <utility>

#include "host/import/common/lines.h"
#include "host/import/common/node_graph.h"

namespace warpath::import::fbx {
namespace {

constexpr std::size_t npos = std::string_view::npos;

// An unsigned little-endian number of up to eight bytes. Bytes past the end count as zeros.
std::uint64_t number_at(std::string_view bytes, std::uint64_t offset, std::size_t size) {
  std::uint64_t number = 0;
  if (offset < bytes.size()) bytes.copy(reinterpret_cast<char*>(&number), size, offset);
  return number;
}

// A node is a "Model" with a number. "C" records connect a child to its parent, and 0 is the root.
class Summary {
 public:
  void add_model(std::uint64_t number) {
    models_.insert(number);
    node_limit.check(models_.size());
  }
  void connect(std::uint64_t child, std::uint64_t parent) { connections_.emplace_back(child, parent); }
  void add_corners(std::uint64_t count) { triangle_limit.check((corners_ += count) / 3); }

  void check() const {
    NodeGraph<std::uint64_t> graph;
    for (const auto& [child, parent] : connections_) {
      if (models_.contains(child)) graph.link(parent, child);
    }
    graph.check_expansion(0, [](std::uint64_t number) { return std::to_string(number); });
  }

 private:
  std::set<std::uint64_t> models_;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> connections_;
  std::uint64_t corners_ = 0;
};

// "OP" and "PP" join properties. Assimp takes every other kind of connection for "OO".
bool joins_objects(std::string_view kind) { return kind != "OP" && kind != "PP"; }

// A tree of records. Each holds the offset of its end, the number and the length of its properties, its name, those
// properties, and then its children. A property opens with a letter for its type; arrays may be deflated.
void read_binary(std::string_view bytes, Summary& summary) {
  const std::size_t word = number_at(bytes, 23, 4) >= 7500 ? 8 : 4;
  std::vector<std::uint64_t> open_ends;
  std::uint64_t decompressed = 0;
  for (std::uint64_t record = 27; record + 3 * word < bytes.size();) {
    while (!open_ends.empty() && open_ends.back() <= record) open_ends.pop_back();
    const std::uint64_t end = number_at(bytes, record, word);
    const std::uint64_t length = number_at(bytes, record + 2 * word, word);
    if ((end == 0 && open_ends.empty()) || length > bytes.size()) return;
    const std::string_view name = bytes.substr(record + 3 * word + 1, number_at(bytes, record + 3 * word, 1));
    const std::uint64_t first = record + 3 * word + 1 + name.size();
    const std::string_view properties = bytes.substr(first, length);
    if (const std::size_t type = properties.empty() ? npos : std::string_view("bifld").find(properties[0]);
        type != npos) {
      const std::uint64_t count = number_at(properties, 1, 4);
      decompressed_limit.check(decompressed += count * std::array{1U, 4U, 4U, 8U, 8U}[type]);
      if (name == "PolygonVertexIndex") summary.add_corners(count);
    }
    if (name == "Model") summary.add_model(number_at(properties, 1, 8));
    if (name == "C" && properties.size() > 7 && joins_objects(properties.substr(5, 2))) {
      summary.connect(number_at(properties, 8, 8), number_at(properties, 17, 8));
    }
    open_ends.push_back(end);
    depth_limit.check(open_ends.size());
    record = first + length;
  }
}

// The first whole number, or 0. Like Assimp, it skips the rest of that word; `text` keeps what follows.
std::uint64_t take_number(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_of("-0123456789"), text.size()));
  std::int64_t number = 0;
  std::from_chars(text.begin(), text.end(), number);
  text.remove_prefix(std::min(text.find_first_of(", \t\r\n"), text.size()));
  return number;
}

// `text` starts at an array's star. A decimal comma makes two numbers of one, and Assimp reads them so.
void refuse_decimal_commas(std::string_view name, std::string_view text) {
  const std::uint64_t length = take_number(text);
  const std::string_view array = text.substr(0, text.find_first_of("}*"));
  if (std::cmp_less_equal(std::ranges::count(array, ','), length)) return;
  throw Error(fmt::format("{:.40} has more than its {} numbers, so it may have decimal commas; export the model again",
                          name, length));
}

// Records are `Name: properties {children}`, a semicolon opens a comment, and an array's length follows a star.
void read_text(std::string_view text, Summary& summary) {
  const auto is_mark = [](char c) { return c == ':' || c == '{' || c == '}' || c == '"' || c == ';'; };
  for (std::uint64_t depth = 0;;) {
    const std::string_view before(text.begin(), std::ranges::find_if(text, is_mark));
    if (before.size() == text.size()) return;
    const char mark = text[before.size()];
    text.remove_prefix(before.size() + 1);
    if (mark == '{') depth_limit.check(++depth);
    if (mark == '}' && depth > 0) --depth;
    if (mark == '"' || mark == ';') {
      const std::size_t close = text.find(mark == '"' ? '"' : '\n');
      text.remove_prefix(close == npos ? text.size() : close + 1);
    }
    if (mark != ':') continue;
    const std::string_view name = before.substr(before.find_last_of(" \t\r\n") + 1);
    std::string_view start = trimmed(text.substr(0, 80));
    if (start.starts_with('*')) refuse_decimal_commas(name, text);
    if (name == "PolygonVertexIndex" && start.starts_with('*')) summary.add_corners(take_number(start));
    if (name == "Model") summary.add_model(take_number(start));
    if (name == "C" && start.size() > 4 && joins_objects(start.substr(1, 2))) {
      start.remove_prefix(start.find(',') + 1);
      const std::uint64_t child = take_number(start);
      summary.connect(child, take_number(start));
    }
  }
}

}  // namespace

void precheck(std::string_view bytes) {
  Summary summary;
  (bytes.starts_with("Kaydara FBX Binary") ? read_binary : read_text)(bytes, summary);
  summary.check();
}

}  // namespace warpath::import::fbx
