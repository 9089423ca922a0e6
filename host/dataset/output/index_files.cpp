#include "host/dataset/output/index_files.h"

#include <fmt/ranges.h>

#include "host/system/files.h"

namespace warpath::dataset {

const char* index_name(DatasetLayout layout) {
  return layout == DatasetLayout::trellis   ? "rendered_0.csv"
         : layout == DatasetLayout::zero123 ? "valid_paths.json"
                                            : nullptr;
}

// Folders' names need no quoting.
void write_index(const DatasetRequest& request, ManifestReader& manifest) {
  if (index_name(request.layout) == nullptr) return;
  const bool is_trellis = request.layout == DatasetLayout::trellis;
  std::set<std::string> entries;
  manifest.for_each([&](const AssetResult& result, std::uint64_t) {
    if (!result.error.empty()) return;
    const std::string name = std::filesystem::path(result.output).filename();
    entries.insert(is_trellis ? name + ",True\n" : '"' + name + '"');
  });
  replace_file(request.output / index_name(request.layout),
               is_trellis ? fmt::format("sha256,rendered\n{}", fmt::join(entries, ""))
                          : fmt::format("[\n{}\n]\n", fmt::join(entries, ",\n")));
}

}  // namespace warpath::dataset
