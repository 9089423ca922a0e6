// The figure of insets, as SVG. It uses only what converters to PDF understand, and its text stays text.
#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <warpath/layers.h>

#include "host/report/image/figure_parts.h"
#include "host/report/markup.h"
#include "host/system/files.h"
#include "host/system/one_line.h"

namespace warpath {
namespace report {
namespace {

// In the SVG's units. At the width of a page, the text of a figure with three tests is about 8 points high.
constexpr double column_width = 150;
constexpr double gap = 6;
constexpr double margin = 4;
constexpr double line_height = 19;
constexpr double baseline = 14.5;  // from the top of a line
constexpr double max_overview_width = 560;
constexpr double min_overview_width = 170;  // for the text under it

// Viewers of PDF smooth what they enlarge, so pixels are repeated until a picture has this many to a unit.
constexpr double pixels_a_unit = 3;

// Of Okabe and Ito's, those that stand out on a render.
constexpr std::array inset_colours{"#e69f00", "#56b4e9", "#009e73", "#cc79a7", "#d55e00", "#f0e442", "#0072b2"};

struct Box {
  double x, y, width, height;

  std::string attributes() const {
    return fmt::format("x='{:.2f}' y='{:.2f}' width='{:.2f}' height='{:.2f}'", x, y, width, height);
  }
};

// Helvetica's widths at the figure's size, roughly. Letters of three bytes or more are taken to be square.
double letter_width(char first_byte) {
  const auto code = static_cast<unsigned char>(first_byte);
  if (code >= 0xE0 || std::string_view("MWmw@%").find(first_byte) != std::string::npos) return 15;
  if (std::string_view(" .,:;'!|/()[]-fijlrtI").find(first_byte) != std::string::npos) return 5;
  return code >= 0xC0 || (code >= 'A' && code <= 'Z') ? 11 : 8.5;
}

// Breaks the label into lines that fit a column: after a space or a separator if there is one, and else anywhere.
std::vector<std::string> wrap(const std::string& label) {
  const std::string text = one_line(label);
  std::vector<std::string> lines;
  for (std::size_t begin = 0; begin < text.size();) {
    std::size_t end = begin;
    std::size_t last_break = begin;
    for (double width = 0; end < text.size(); ++end) {
      if ((text[end] & 0xC0) == 0x80) continue;  // within a letter
      width += letter_width(text[end]);
      if (width > column_width) break;
      if (std::string_view(" /_-").find(text[end]) != std::string::npos) last_break = end + 1;
    }
    if (end < text.size() && last_break > begin) end = last_break;
    lines.push_back(text.substr(begin, end - begin));
    begin = end;
  }
  return lines;
}

// Such as "64 spp, 1.2 s"; empty unless all the images say.
std::string effort_of(std::span<const NamedImage> files, bool with_time) {
  double samples = 0;
  double seconds = 0;
  for (const NamedImage& file : files) {
    if (!file.image.provenance) return {};
    samples += samples_per_pixel(file.image);
    seconds += file.image.provenance->render_seconds;
  }
  const std::string time = seconds < 100 ? fmt::format(", {:.3g} s", seconds) : fmt::format(", {:.0f} s", seconds);
  return fmt::format("{:.10g} spp{}", std::round(10 * samples) / 10, with_time && seconds > 0 ? time : "");
}

Picture cut_out(const Picture& picture, std::size_t left, std::size_t top, const Crop& size) {
  Picture part{size.width, size.height};
  for (std::size_t y = top; y < top + size.height; ++y) {
    const std::uint8_t* row = &picture.texels[3 * (y * picture.width + left)];
    part.texels.insert(part.texels.end(), row, row + std::size_t{3} * size.width);
  }
  return part;
}

std::string draw_picture(const Picture& picture, const Box& box) {
  const auto zoom = static_cast<std::uint32_t>(std::max(std::round(pixels_a_unit * box.width / picture.width), 1.0));
  return fmt::format("<image {} preserveAspectRatio='none' image-rendering='optimizeSpeed' xlink:href='{}'/>\n",
                     box.attributes(), embed_png(zoom == 1 ? picture : magnify(picture, zoom)));
}

std::string draw_outline(const Box& box, std::size_t inset) {
  return fmt::format("<rect {} fill='none' stroke='{}' stroke-width='2'/>\n", box.attributes(),
                     inset_colours[inset % inset_colours.size()]);
}

// `markup` is taken as it is.
std::string draw_text(double x, double top, std::string_view attributes, std::string_view markup) {
  return fmt::format("<text x='{:.2f}' y='{:.2f}' {}>{}</text>\n", x, top + baseline, attributes, markup);
}

// An inset fills its column, unless it would then be more than twice as high.
Box size_of(const Crop& window) {
  const double scale = std::min(column_width / window.width, 2 * column_width / window.height);
  return {0, 0, scale * window.width, scale * window.height};
}

class Drawing {
 public:
  Drawing(const ComparisonSet& set, const Figure& figure, std::span<const Picture> pictures)
      : set_(set), figure_(figure), pictures_(pictures), image_(set.tests.front().image) {
    double rows = -line_height - gap;
    for (const Inset& inset : figure.insets) rows += size_of(inset.window).height + line_height + gap;
    const double scale = std::min(std::max(rows, column_width) / image_.height, max_overview_width / image_.width);
    overview_ = {0, 0, scale * image_.width, scale * image_.height};
    grid_left_ = std::max(overview_.width, min_overview_width) + 2 * gap;
    overview_.x = grid_left_ - 2 * gap - overview_.width;
  }

  std::string draw() {
    draw_headings();
    overview_.y = top_;
    draw_overview();
    for (std::size_t inset = 0; inset < figure_.insets.size(); ++inset) draw_row(inset);
    top_ = std::max(top_ - gap, overview_.y + overview_.height) + gap / 2;
    const double right = centre_of(pictures_.size() - 1) + column_width / 2;
    body_ +=
        fmt::format("<path d='M{:.2f} {:.2f}H{:.2f}' stroke='black' stroke-width='0.6'/>\n", grid_left_, top_, right);
    top_ += gap / 2;
    body_ += draw_text(grid_left_ - 2 * gap, top_, "text-anchor='end'", "Whole image");
    draw_scores(whole_image_metrics(set_));
    return fmt::format(
        "<svg xmlns='http://www.w3.org/2000/svg' xmlns:xlink='http://www.w3.org/1999/xlink' width='{0:.0f}' "
        "height='{1:.0f}' viewBox='0 0 {0:.0f} {1:.0f}' font-family='Helvetica, Arial, sans-serif' font-size='15'>\n"
        "<rect width='{0:.0f}' height='{1:.0f}' fill='white'/>\n"
        "<g transform='translate({2} {2})' text-anchor='middle'>\n{3}</g>\n</svg>\n",
        right + 2 * margin, top_ + 2 * margin, margin, body_);
  }

 private:
  double centre_of(std::size_t column) const {
    return grid_left_ + static_cast<double>(column) * (column_width + gap) + column_width / 2;
  }

  // Labels stand on one line, with the samples and the time below it.
  void draw_headings() {
    for (const std::string& label : figure_.labels)
      top_ = std::max(top_, line_height * static_cast<double>(wrap(label).size()));
    bool has_effort = false;
    for (std::size_t column = 0; column < figure_.labels.size(); ++column) {
      const std::vector<std::string> lines = wrap(figure_.labels[column]);
      const double first = top_ - line_height * static_cast<double>(lines.size());
      std::string spans;
      for (std::size_t line = 0; line < lines.size(); ++line) {
        spans += fmt::format("<tspan x='{:.2f}' y='{:.2f}'>{}</tspan>", centre_of(column),
                             first + baseline + line_height * static_cast<double>(line), escape_markup(lines[line]));
      }
      body_ += draw_text(centre_of(column), first, "class='label'", spans);
      const bool is_test = column < set_.tests.size();
      const std::string effort = effort_of(is_test ? std::span(&set_.tests[column], 1) : set_.references, is_test);
      if (!effort.empty()) body_ += draw_text(centre_of(column), top_ - 2, "font-size='13' fill='#555'", effort);
      has_effort |= !effort.empty();
    }
    top_ += has_effort ? line_height : 2;
  }

  void draw_overview() {
    body_ += draw_picture(pictures_.back(), overview_);
    const double scale = overview_.width / image_.width;
    for (std::size_t inset = 0; inset < figure_.insets.size(); ++inset) {
      const Crop& window = figure_.insets[inset].window;
      const Box box{overview_.x + scale * (window.left - image_.left), overview_.y + scale * (window.top - image_.top),
                    scale * window.width, scale * window.height};
      body_ += draw_outline(box, inset);
    }
  }

  void draw_row(std::size_t inset) {
    const Crop& window = figure_.insets[inset].window;
    Box box = size_of(window);
    box.y = top_;
    for (std::size_t column = 0; column < pictures_.size(); ++column) {
      box.x = centre_of(column) - box.width / 2;
      body_ +=
          draw_picture(cut_out(pictures_[column], window.left - image_.left, window.top - image_.top, window), box);
      body_ += draw_outline(box, inset);
    }
    top_ += box.height + 2;
    draw_scores(figure_.insets[inset].metrics);
    top_ += gap - 2;
  }

  // The reference has no error, so its column names the metric.
  void draw_scores(std::span<const Metrics> tests) {
    const std::vector<Score> scores = scores_of(tests, figure_.metric);
    for (std::size_t column = 0; column < scores.size(); ++column) {
      body_ +=
          draw_text(centre_of(column), top_,
                    scores[column].is_best ? "class='score' font-weight='bold'" : "class='score'", scores[column].text);
    }
    body_ += draw_text(centre_of(scores.size()), top_, "fill='#555'", title_of(figure_.metric));
    top_ += line_height;
  }

  const ComparisonSet& set_;
  const Figure& figure_;
  std::span<const Picture> pictures_;
  const Image& image_;  // for the size and the corner, which all share
  Box overview_{};
  double grid_left_ = 0;
  double top_ = 0;  // of what is drawn next
  std::string body_;
};

}  // namespace

std::string draw_figure(const ComparisonSet& set, const Figure& figure, std::span<const Picture> pictures) {
  return Drawing(set, figure, pictures).draw();
}

}  // namespace report

void write_figure_svg(const ComparisonSet& set, const Figure& figure, const std::filesystem::path& file) {
  replace_file(file, report::draw_figure(set, figure, report::pictures_of(set, figure)));
}

}  // namespace warpath
