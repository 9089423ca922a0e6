// What the figure's plan, its SVG and its page share.
#pragma once

#include <span>
#include <string>
#include <vector>

#include <warpath/figure.h>
#include <warpath/picture.h>

namespace warpath::report {

// One for each of `files`: its name without folders and extensions, unless two would then be alike.
std::vector<std::string> short_names(std::span<const std::string> files);

// The tests and then the references' mean, without alpha, which is not compared. Throws unless the figure fits the set.
std::vector<Picture> pictures_of(const ComparisonSet& set, const Figure& figure);

// As a data URL.
std::string embed_png(const Picture& picture);

std::string title_of(ErrorMetric metric);

// The metric of each test, as text. The best is marked, if there are several.
struct Score {
  std::string text;
  bool is_best = false;
};
std::vector<Score> scores_of(std::span<const Metrics> tests, ErrorMetric metric);

std::vector<Metrics> whole_image_metrics(const ComparisonSet& set);

// One SVG document. `pictures` are from pictures_of().
std::string draw_figure(const ComparisonSet& set, const Figure& figure, std::span<const Picture> pictures);

}  // namespace warpath::report
