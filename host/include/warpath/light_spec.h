// A light from one line of text, as `--light` takes it.
#pragma once

#include <string>

#include <warpath/scene.h>

namespace warpath {

// `spec` is a kind and its fields, such as "area:position=0,3,2:size=2x1"; docs/command-line.md lists them.
Light parse_light(const std::string& spec);

}  // namespace warpath
