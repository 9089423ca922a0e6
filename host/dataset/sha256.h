// SHA-256, by which public data sets name their models.
#pragma once

#include <string>
#include <string_view>

namespace warpath::dataset {

// As 64 hexadecimal digits.
std::string sha256(std::string_view bytes);

}  // namespace warpath::dataset
