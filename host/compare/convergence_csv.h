// Reading a .convergence.csv, as warpath writes it or as a spreadsheet saves it again.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <warpath/convergence.h>

namespace warpath {

struct ConvergenceTable {
  std::vector<ConvergencePoint> points;  // up to the first row that cannot be read
  std::string fault;                     // why the text is not a whole run, and what to do; empty if it is one
};

// Columns are found by their names, and are separated by commas, semicolons or tabs. Lines above the names and empty
// rows are skipped. A comma in a number is a decimal comma only in a text that has no point.
ConvergenceTable parse_convergence_csv(std::string_view text);

}  // namespace warpath
