// Writing words as a command for a POSIX shell.
#pragma once

#include <string>
#include <vector>

namespace warpath {

// The shell reads each word back as it is.
std::string shell_command(const std::vector<std::string>& words);

}  // namespace warpath
