#include "host/export/pbrt/values.h"

#include <fmt/ranges.h>

#include "host/scene/transform.h"

namespace warpath::exporting {

std::string pbrt_triple(std::string_view declaration, const Float3& value) {
  return fmt::format(R"( "{}" [{}])", declaration, fmt::join(value, " "));
}

std::string pbrt_transform(const Transform& map) {
  const std::array columns{narrow(column(map, 0)), narrow(column(map, 1)), narrow(column(map, 2)),
                           narrow(column(map, 3))};
  const auto text = [&](std::size_t index) { return fmt::join(columns.at(index), " "); };
  return fmt::format("ConcatTransform [{} 0 {} 0 {} 0 {} 1]", text(0), text(1), text(2), text(3));
}

}  // namespace warpath::exporting
