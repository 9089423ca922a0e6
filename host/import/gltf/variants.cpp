#include "host/import/gltf/variants.h"

#include <algorithm>

#include <fmt/ranges.h>

#include <warpath/error.h>

#include "host/system/one_line.h"

namespace warpath::import::gltf {

Variants::Variants(const Document& document, const std::optional<std::string>& chosen) {
  for (const Value& variant : document.root().extension("KHR_materials_variants")["variants"].items()) {
    names_.push_back(one_line(variant["name"].text()));
  }
  if (!chosen) return;
  if (names_.empty()) throw Error("it has no material variants; leave out `LoadOptions::variant`");
  chosen_ = std::ranges::find(names_, *chosen) - names_.begin();
  if (*chosen_ < names_.size()) return;
  throw Error(fmt::format("it has no material variant \"{}\"; give `LoadOptions::variant` one of \"{:.500}\"", *chosen,
                          fmt::to_string(fmt::join(names_, "\", \""))));
}

Value Variants::material_of(const Value& primitive) const {
  if (!chosen_) return primitive["material"];
  for (const Value& mapping : primitive.extension("KHR_materials_variants")["mappings"].items()) {
    for (const Value& variant : mapping["variants"].items()) {
      if (variant.whole() == *chosen_) return mapping["material"];
    }
  }
  return primitive["material"];
}

}  // namespace warpath::import::gltf
