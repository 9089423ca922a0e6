#include "host/import/obj/obj_file.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <map>
#include <span>

#include <assimp/fast_atof.h>
#include <fmt/compile.h>

#include "host/import/common/lines.h"
#include "host/import/common/vertex_colors.h"
#include "host/import/diagnose.h"
#include "host/import/limits.h"

namespace warpath::import::obj {
namespace {

// In the order of a corner's indices.
enum Attribute : std::size_t { position, uv, normal };
constexpr std::array attribute_names{"vertex", "texture coordinate", "normal"};

bool ends_in_data(std::string_view text) {
  const std::string_view last_line = trimmed(text.substr(text.find_last_of("\r\n") + 1));
  return !last_line.empty() && last_line.find('#') == std::string_view::npos;
}

class Parser {
 public:
  Parser(std::string_view text, Warnings& warnings)
      : lines_(text, Lines::Continuation::always), warnings_(warnings), ends_in_data_(ends_in_data(text)) {}

  ObjFile run() {
    use_material("");
    std::string_view keyword;
    while (lines_.next()) read_statement(keyword = lines_[0]);
    if (triangles_ == 0 && curved_ > 0)
      throw Error("it holds only free-form curves or surfaces; export them as a mesh");
    if (triangles_ == 0 && counts_[position] > 0) throw only_points_and_lines();
    if (triangles_ == 0) throw Error("it has no vertices, so it is not an OBJ model; export it again");
    if (highest_[position] > counts_[position]) {
      throw Error(fmt::format("a face uses vertex {} of {}, so the file may be truncated; download or export it again",
                              highest_[position], counts_[position]));
    }
    check_complete(keyword);
    add_missing(uv, file_.uvs);
    add_missing(normal, file_.normals);
    scale_darkest_colors();
    if (!file_.colors.empty()) file_.colors.resize(file_.positions.size(), no_color);
    std::erase_if(file_.groups, [](const FaceGroup& group) { return group.corners.empty(); });
    warnings_.add_count("points or lines ignored", points_and_lines_);
    warnings_.add_count("free-form curves or surfaces ignored", curved_);
    return std::move(file_);
  }

 private:
  void read_statement(std::string_view keyword) {
    if (keyword == "v") return read_position();
    if (keyword == "vt") return read_uv();
    if (keyword == "vn") return read_normal();
    if (keyword == "f" || keyword == "fo") return read_face();
    if (keyword == "s") return read_smoothing_group();
    if (keyword == "usemtl") return use_material(std::string(lines_.after(0)));
    if (keyword == "mtllib" && !lines_.after(0).empty()) file_.libraries.emplace_back(lines_.after(0));
    if (keyword == "p" || keyword == "l") ++points_and_lines_;
    if (keyword == "curv" || keyword == "surf") ++curved_;
  }

  // A fourth number is a weight, which only free-form surfaces use. Three more are a colour.
  void read_position() {
    const auto at = [&](std::size_t word) { return lines_.number(word); };
    vertex_limit.check(++counts_[position]);
    used_.push_back(false);
    file_.positions.push_back({at(1), at(2), at(3)});
    if (lines_.size() < 7) return;
    const Double3 color{at(4), at(5), at(6)};
    const double white = std::ranges::max(color) >= 2 ? 255 : 1;
    file_.colors.resize(file_.positions.size(), no_color);
    file_.colors.back() = {to_float(color[0] / white), to_float(color[1] / white), to_float(color[2] / white), 1};
    has_byte_colors_ = has_byte_colors_ || white == 255;
    has_fractions_ = has_fractions_ || std::ranges::any_of(color, [](double x) { return x != std::floor(x); });
    if (std::ranges::max(color) == 1 && !has_fractions_) up_to_one_.push_back(file_.colors.size() - 1);
  }

  // Among whole numbers from 0 to 255, the colour 1 1 1 is nearly black.
  void scale_darkest_colors() {
    if (!has_byte_colors_ || has_fractions_ || up_to_one_.empty()) return;
    warnings_.add_correction("the darkest OBJ vertex colours from 0 to 255 are no longer bright");
    for (const std::uint32_t vertex : up_to_one_) {
      for (std::size_t channel = 0; channel < 3; ++channel) file_.colors[vertex][channel] /= 255;
    }
  }

  void read_uv() {
    const auto at = [&](std::size_t word) {
      const float value = to_float(lines_.number(word));
      return std::isfinite(value) ? value : 0;
    };
    vertex_limit.check(++counts_[uv]);
    file_.uvs.push_back({at(1), lines_.size() > 2 ? at(2) : 0});
  }

  void read_normal() {
    vertex_limit.check(++counts_[normal]);
    file_.normals.push_back({to_float(lines_.number(1)), to_float(lines_.number(2)), to_float(lines_.number(3))});
  }

  void read_smoothing_group() {
    smoothing_group_ = lines_[1] == "on" ? 1 : 0;
    std::from_chars(lines_[1].begin(), lines_[1].end(), smoothing_group_);
  }

  void read_face() {
    const auto slashes = [&](std::size_t word) { return std::ranges::count(lines_[word], '/'); };
    if (lines_.unread().empty() && ends_in_data_ && (lines_.size() < 4 || slashes(lines_.size() - 1) < slashes(1))) {
      lines_.fail("the last face is truncated; download or export the file again");
    }
    if (lines_.size() < 4) {
      ++points_and_lines_;
      return;
    }
    triangle_limit.check(triangles_ += lines_.size() - 3);
    FaceGroup& group = file_.groups[group_];
    group.face_sizes.push_back(lines_.size() - 1);
    for (std::size_t word = 1; word < lines_.size(); ++word) {
      const auto [v, vt, vn] = read_corner(lines_[word]);
      if (v <= counts_[position]) used_[v - 1] = true;
      // An index too large for 32 bits is refused at the end of the file.
      group.corners.push_back(
          {static_cast<std::uint32_t>(v), static_cast<std::uint32_t>(vt), static_cast<std::uint32_t>(vn)});
    }
    const auto face = std::span(group.corners).last(lines_.size() - 1);
    if (!std::ranges::is_partitioned(face, &Corner::uv) || !std::ranges::is_partitioned(face, &Corner::normal)) {
      warnings_.add_correction("in an OBJ face whose corners differ in their attributes, each corner keeps its own");
    }
    if (smoothing_group_ == 0 || std::ranges::any_of(face, &Corner::normal)) return;
    group.smoothing_groups.resize(group.face_sizes.size());
    group.smoothing_groups.back() = smoothing_group_;
  }

  // Counted from 1; 0 where the corner has no such attribute.
  std::array<std::int64_t, 3> read_corner(std::string_view corner) {
    std::array<std::int64_t, 3> indices{};
    const char* next = corner.begin();
    bool valid = true;
    for (std::size_t attribute = 0; attribute < 3 && next != corner.end(); ++attribute) {
      if (attribute > 0 && *next++ != '/') valid = false;
      std::int64_t& index = indices[attribute];
      next = std::from_chars(next, corner.end(), index).ptr;
      if (index < -counts_[attribute]) valid = false;
      if (index < 0) index += counts_[attribute] + 1;
      highest_[attribute] = std::max(highest_[attribute], index);
    }
    if (!valid || indices[position] == 0 || (next != corner.end() && *next != '#')) {
      lines_.fail(fmt::format("the corner \"{:.40}\" names no vertex; fix it or export the model again", corner));
    }
    return indices;
  }

  // OBJ has no end marker. A file counts as truncated if its last line is unfinished and vertices are left unused.
  void check_complete(std::string_view last_keyword) const {
    constexpr std::int64_t stray_vertices = 16;
    const std::int64_t unused = std::count(used_.begin(), used_.end(), false);
    const bool faces_missing =
        points_and_lines_ == 0 && (unused > stray_vertices || (unused > 0 && last_keyword.starts_with('v')));
    if (!ends_in_data_ || !faces_missing) return;
    throw Error(
        fmt::format("it stops inside a line, with {} vertices unused, so it is truncated; download it again or, "
                    "if it is whole, end it with a line break",
                    unused));
  }

  // Some exporters write every corner as "7/7/7", whether or not they wrote UVs and normals.
  template <typename Value>
  void add_missing(Attribute attribute, std::vector<Value>& values) {
    if (highest_[attribute] <= counts_[attribute]) return;
    const std::string fault =
        fmt::format("a face uses {} {} of {}", attribute_names[attribute], highest_[attribute], counts_[attribute]);
    if (highest_[attribute] > counts_[position]) throw Error(fault + "; download or export the file again");
    warnings_.add(fault + "; those missing are taken as zero");
    values.resize(highest_[attribute]);
  }

  void use_material(const std::string& name) {
    const auto [entry, added] = group_of_material_.try_emplace(name, file_.groups.size());
    if (added) file_.groups.push_back({name});
    group_ = entry->second;
  }

  Lines lines_;
  Warnings& warnings_;
  bool ends_in_data_;
  ObjFile file_;
  std::vector<bool> used_;                // for each vertex
  std::vector<std::uint32_t> up_to_one_;  // the vertices whose colour's greatest number is 1
  bool has_byte_colors_ = false;
  bool has_fractions_ = false;  // among the colours
  std::size_t group_ = 0;
  std::uint32_t smoothing_group_ = 0;
  std::map<std::string, std::size_t> group_of_material_;
  std::array<std::int64_t, 3> counts_{};
  std::array<std::int64_t, 3> highest_{};
  std::uint64_t triangles_ = 0;
  std::uint64_t points_and_lines_ = 0;
  std::uint64_t curved_ = 0;
};

}  // namespace

ObjFile parse_obj(std::string_view text, Warnings& warnings) {
  refuse_zero_tail(text);
  note_no_break_spaces(text, warnings);
  return Parser(text, warnings).run();
}

float to_float(double number) {
  if (std::isnan(number)) return NAN;
  std::array<char, 32> digits{};
  fmt::format_to(digits.data(), FMT_COMPILE("{}"), static_cast<float>(number));
  return Assimp::fast_atof(digits.data());
}

}  // namespace warpath::import::obj
