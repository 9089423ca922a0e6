// Which warpath this is.
#pragma once

namespace warpath {

// The version and a hash of the source, such as "0.2.0+5d41402abc4b".
const char* build_name();

}  // namespace warpath
