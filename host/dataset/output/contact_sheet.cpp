#include "host/dataset/output/contact_sheet.h"

#include <algorithm>

#include <fmt/format.h>

#include "host/dataset/output/file_names.h"
#include "host/dataset/output/output_folder.h"
#include "host/report/markup.h"
#include "host/system/files.h"

namespace warpath::dataset {
namespace {

using report::escape_markup;

constexpr std::size_t assets_per_page = 500;
constexpr std::uint32_t views_shown = 6;

constexpr std::string_view style = R"css(
body { font: 14px/1.4 system-ui, sans-serif; margin: 1.5rem; color: #1b1b1b; background: #fff }
article { display: flex; flex-wrap: wrap; gap: .4rem 1rem; padding: .6rem 0; border-top: 1px solid #ddd }
article > div:first-child { flex: 1 1 18rem; overflow-wrap: anywhere }
h2 { font-size: 1rem; margin: 0 }
p { margin: .2rem 0 }
nav a { margin-right: .6rem }
.failed b { color: #b3261e }
.suspect b { color: #8a5a00 }
.warning { color: #666 }
img { width: 128px; height: 128px; object-fit: contain; margin-left: 4px; vertical-align: top;
      background: repeating-conic-gradient(#e6e6e6 0 25%, #fafafa 0 50%) 0 0 / 16px 16px }
)css";

enum class Rank { failed, blank, black, clipped, warned, clean };

Rank rank_of(const AssetResult& result) {
  if (!result.error.empty()) return Rank::failed;
  if (!result.blank_views.empty()) return Rank::blank;
  if (!result.black_views.empty()) return Rank::black;
  if (!result.clipped_views.empty()) return Rank::clipped;
  return result.warnings.empty() ? Rank::clean : Rank::warned;
}

std::string page_name(std::size_t page) {
  return page == 0 ? contact_sheet_name : fmt::format("contact-sheet-{}.html", page + 1);
}

// One of each flag, and the rest spread evenly.
std::set<std::uint32_t> views_to_show(const AssetResult& result) {
  std::set<std::uint32_t> views;
  for (const auto* flagged : {&result.blank_views, &result.black_views, &result.clipped_views}) {
    if (!flagged->empty()) views.insert(flagged->front());
  }
  const auto others = static_cast<std::uint32_t>(views_shown - views.size());
  for (std::uint32_t i = 0; i < others; ++i) views.insert((2 * i + 1) * result.views / (2 * others));
  return views;
}

std::string pictures_of(const DatasetRequest& request, const AssetResult& result) {
  std::vector<std::string> files;
  if (has_pictures(request)) {
    for (const std::uint32_t view : views_to_show(result))
      files.push_back(view_stem(view, result.views) + main_suffix(request));
  } else {
    files.emplace_back(preview_name);
  }
  std::string html;
  for (const std::string& file : files)
    html += fmt::format(R"(<a href="{0}/{1}"><img src="{0}/{1}" alt="{1}" loading="lazy"></a>)", result.output, file);
  return html;
}

std::string article_of(const DatasetRequest& request, const AssetResult& result) {
  const bool failed = !result.error.empty();
  std::string text =
      failed ? fmt::format("<p><b>Failed:</b> {}</p>", escape_markup(result.error))
             : fmt::format(R"(<p><a href="{0}/">{0}</a>, {1} triangles</p>)", result.output, result.triangles);
  for (const auto& [flag, views] : {std::pair{"Blank", &result.blank_views}, std::pair{"Black", &result.black_views},
                                    std::pair{"Clipped", &result.clipped_views}}) {
    if (!views->empty()) text += fmt::format("<p><b>{}:</b> {} of {} views</p>", flag, views->size(), result.views);
  }
  for (const std::string& warning : result.warnings)
    text += fmt::format(R"(<p class="warning">{}</p>)", escape_markup(warning));
  return fmt::format("<article class=\"{}\"><div><h2>{}</h2>{}</div><div>{}</div></article>\n",
                     failed                ? "failed"
                     : result.is_suspect() ? "suspect"
                                           : "ok",
                     escape_markup(result.asset), text, failed ? "" : pictures_of(request, result));
}

std::string links_of(std::size_t page, std::size_t pages) {
  if (pages == 1) return {};
  std::string links = page > 0 ? fmt::format(R"(<a href="{}">Previous</a>)", page_name(page - 1)) : "";
  if (page + 1 < pages) links += fmt::format(R"(<a href="{}">Next</a>)", page_name(page + 1));
  return fmt::format("<nav><p>{}Page {} of {}</p></nav>\n", links, page + 1, pages);
}

}  // namespace

void write_contact_sheet(const DatasetRequest& request, ManifestReader& manifest) {
  std::vector<std::pair<Rank, std::uint64_t>> order;
  manifest.for_each(
      [&](const AssetResult& result, std::uint64_t offset) { order.emplace_back(rank_of(result), offset); });
  std::ranges::sort(order);
  const auto count_before = [&](Rank rank) {
    return std::ranges::lower_bound(order, std::pair(rank, std::uint64_t{0})) - order.begin();
  };
  const std::string title = fmt::format("{} assets: {} failed, {} suspect", order.size(), count_before(Rank::blank),
                                        count_before(Rank::warned) - count_before(Rank::blank));

  const std::size_t pages = std::max<std::size_t>((order.size() + assets_per_page - 1) / assets_per_page, 1);
  for (std::size_t page = 0; page < pages; ++page) {
    std::string body = fmt::format("<h1>{}</h1>\n{}", title, links_of(page, pages));
    for (std::size_t i = page * assets_per_page; i < std::min((page + 1) * assets_per_page, order.size()); ++i)
      body += article_of(request, manifest.at(order[i].second));
    replace_file(request.output / page_name(page), report::html_page(title, style, body + links_of(page, pages)));
  }
}

}  // namespace warpath::dataset
