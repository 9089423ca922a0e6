// What `render` prints when it is done.
#pragma once

#include <warpath/render.h>

namespace warpath::cli {

struct RenderSummary {
  std::uint64_t triangles = 0;
  double load_seconds = 0;
  double write_seconds = 0;
  double total_seconds = 0;
  std::vector<std::string> outputs, warnings, notes;
  std::optional<std::string> profile;  // the file, if it was used
};

void print_report(const Rendering& rendering, const RenderSummary& summary, bool json);

}  // namespace warpath::cli
