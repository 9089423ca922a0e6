// Making text from a file safe to put in a message.
#pragma once

#include <string>
#include <string_view>

namespace warpath {

// Valid UTF-8, with a space for each ASCII control character. Names in files may be in any encoding, and must not
// break a line.
std::string one_line(std::string_view bytes);

}  // namespace warpath
