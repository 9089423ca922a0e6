// ZIP archives made in memory. They are written by hand, so that a test can damage any field.
#pragma once

#include "test/import/inputs.h"

namespace warpath::test {

std::string zip(const Files& files, bool deflate);

// A 3MF file that holds the XML of one model, and any other files.
Files three_mf(const std::string& model, bool deflate = true, Files others = {});

}  // namespace warpath::test
