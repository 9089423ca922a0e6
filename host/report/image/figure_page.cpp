// Several tests as one HTML page. Names, labels and messages are escaped, and the script reads none of them.
#include <algorithm>

#include <fmt/format.h>

#include "host/compare/heat_map.h"
#include "host/image/window.h"
#include "host/report/image/figure_parts.h"
#include "host/report/markup.h"
#include "host/system/files.h"

namespace warpath {
namespace {

using report::escape_markup;

constexpr std::string_view figure_style = R"css(
body { margin: 24px auto; max-width: 1280px; padding: 0 16px; font: 15px/1.5 system-ui, sans-serif;
       background: white; color: #1b1c1f; overflow-wrap: anywhere; }
h1 { font-size: 24px; } h2 { margin: 28px 0 8px; font-size: 18px; }
svg { max-width: 100%; height: auto; }
figure { margin: 0; } figcaption, small { color: #555; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: 4px 18px 4px 0; border-bottom: 1px solid #ddd; text-align: left; vertical-align: top; }
.number { text-align: right; white-space: nowrap; } .best { font-weight: bold; }
.identical, .noise { color: #17702a; } .different { color: #b3261e; } .unknown, .warning { color: #8a6100; }
#choices { display: flex; flex-wrap: wrap; gap: 4px 24px; margin-bottom: 8px; }
#stage img { width: 100%; image-rendering: pixelated; }
)css";

constexpr std::string_view figure_script = R"js(
function show() {
  const chosen = document.querySelector('[name=image]:checked').value;
  const heat = document.getElementById('show-heat').checked && document.getElementById('heat-' + chosen);
  const shown = heat || document.getElementById('image-' + chosen);
  for (const image of document.querySelectorAll('#stage img')) image.hidden = image !== shown;
}
document.getElementById('choices').oninput = show;
show();
)js";

constexpr std::string_view figure_layout = R"html(<h1>{title}</h1>
{warnings}<figure>
{svg}<figcaption>{caption}</figcaption>
</figure>
<h2>Errors over the whole image</h2>
<table id="metrics">
{rows}</table>
<h2>Images</h2>
<div id="choices">
{choices}<label><input id="show-heat" type="checkbox"> Heat map (orange: test brighter; blue: darker)</label>
</div>
<div id="stage" style="max-width: calc(80vh * {width} / {height})">
{images}</div>
<script>{script}</script>
)html";

std::string list_warnings(const ComparisonSet& set) {
  std::vector<std::string> warnings = set.warnings;
  for (const Comparison& comparison : set.comparisons)
    warnings.insert(warnings.end(), comparison.warnings.begin(), comparison.warnings.end());
  std::string html;
  for (const std::string& warning : warnings)
    html += fmt::format("<p class=\"warning\">{}</p>\n", escape_markup(warning));
  return html;
}

std::string caption_of(const Figure& figure) {
  std::string caption = fmt::format("All at an exposure of {:.2f} stops.", figure.display.exposure.value_or(0));
  for (std::size_t at = 0; at < figure.insets.size(); ++at)
    caption += fmt::format(" Inset {}: {}.", at + 1, describe_window(figure.insets[at].window));
  return caption;
}

std::string table_rows(const ComparisonSet& set, const Figure& figure) {
  using enum ErrorMetric;
  const std::vector<Metrics> metrics = report::whole_image_metrics(set);
  std::string heading = "<tr><th>Test";
  std::vector<std::string> cells(metrics.size());
  for (const ErrorMetric metric : {relmse, rmse, mae, psnr, flip}) {
    if (metric == flip && std::ranges::none_of(metrics, [](const Metrics& own) { return own.flip.has_value(); }))
      continue;
    heading += "<th class=\"number\">" + report::title_of(metric);
    const std::vector<report::Score> scores = report::scores_of(metrics, metric);
    for (std::size_t at = 0; at < cells.size(); ++at)
      cells[at] += fmt::format("<td class=\"number{}\">{}", scores[at].is_best ? " best" : "", scores[at].text);
  }
  std::string rows = heading + "<th class=\"number\">Mean ratio<th>Verdict\n";
  for (std::size_t at = 0; at < cells.size(); ++at) {
    rows += fmt::format(
        "<tr><td>{0}<br><small>{1}</small>{2}<td class=\"number\">{3:.4f}<td><b class=\"{4}\">{4}</b>: {5}\n",
        escape_markup(figure.labels[at]), escape_markup(set.tests[at].name), cells[at], metrics[at].mean_ratio,
        name_of(set.comparisons[at].verdict), escape_markup(set.comparisons[at].message));
  }
  return rows;
}

}  // namespace

void write_figure_page(const ComparisonSet& set, const Figure& figure, const std::filesystem::path& file) {
  const std::vector<Picture> pictures = report::pictures_of(set, figure);
  std::string choices;
  std::string images;
  for (std::size_t at = 0; at < pictures.size(); ++at) {
    std::string label = figure.labels[at];
    if (at < set.tests.size() && std::ranges::count(figure.labels, label) > 1) label += ", " + set.tests[at].name;
    choices += fmt::format("<label><input name=\"image\" type=\"radio\" value=\"{}\"{}> {}</label>\n", at,
                           at == 0 ? " checked" : "", escape_markup(label));
    images +=
        fmt::format("<img id=\"image-{}\" alt=\"The chosen image\" src=\"{}\">\n", at, report::embed_png(pictures[at]));
    if (at == set.tests.size()) continue;
    images += fmt::format("<img id=\"heat-{}\" alt=\"Heat map of the difference\" src=\"data:image/png;base64,{}\">\n",
                          at, report::to_base64(encode_heat_map(ImagePair(set.tests[at], set.references))));
  }
  std::string names;
  for (const NamedImage& reference : set.references) names += (names.empty() ? "" : ", ") + reference.name;
  const std::string title = "Comparison with " + names;

  using fmt::arg;
  const std::string body =
      fmt::format(figure_layout, arg("title", escape_markup(title)), arg("warnings", list_warnings(set)),
                  arg("svg", report::draw_figure(set, figure, pictures)), arg("caption", caption_of(figure)),
                  arg("rows", table_rows(set, figure)), arg("choices", choices), arg("images", images),
                  arg("width", pictures[0].width), arg("height", pictures[0].height), arg("script", figure_script));
  replace_file(file, report::html_page(title, figure_style, body));
}

}  // namespace warpath
