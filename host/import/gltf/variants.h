// KHR_materials_variants: named sets of materials that take the place of a primitive's own.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host/import/gltf/document.h"

namespace warpath::import::gltf {

class Variants {
 public:
  // Throws if `chosen` is not the name of one of the document's variants.
  Variants(const Document& document, const std::optional<std::string>& chosen);

  const std::vector<std::string>& names() const { return names_; }

  // The index of the primitive's material in the chosen variant, or else of its own. It may be absent.
  Value material_of(const Value& primitive) const;

 private:
  std::vector<std::string> names_;
  std::optional<std::size_t> chosen_;
};

}  // namespace warpath::import::gltf
