// Small damage to a file, of the kinds that get past a parser's first checks.
#pragma once

#include <cstdint>
#include <string>

namespace warpath::test {

// Makes one change, chosen by `seed`: truncates the file, changes a byte, deletes or repeats a line, replaces a word
// with another, or replaces a number with a boundary value.
std::string mutate(std::string bytes, std::uint32_t seed);

}  // namespace warpath::test
