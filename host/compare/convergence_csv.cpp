#include "host/compare/convergence_csv.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <optional>

#include <boost/algorithm/string.hpp>
#include <boost/tokenizer.hpp>
#include <fmt/format.h>

namespace warpath {
namespace {

constexpr std::array column_names{"seconds", "samples_per_pixel", "rmse", "relmse"};

std::vector<std::string> csv_lines(std::string_view text) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  std::string plain(text.substr(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0));
  boost::replace_all(plain, "\r\n", "\n");
  std::vector<std::string> lines;
  boost::split(lines, plain, boost::is_any_of("\r\n"));
  return lines;
}

// Unquoted and trimmed, without the empty ones at the end.
std::vector<std::string> csv_cells(const std::string& line, char separator) {
  using Grammar = boost::escaped_list_separator<char>;
  std::vector<std::string> cells;
  for (const std::string& cell : boost::tokenizer<Grammar>(line, Grammar("", std::string(1, separator), "\"")))
    cells.push_back(boost::trim_copy(cell));
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

struct CsvHeader {
  char separator;
  std::size_t width;
  std::array<std::size_t, column_names.size()> columns;
};

std::optional<CsvHeader> parse_csv_header(const std::string& line) {
  for (const char separator : {',', ';', '\t'}) {
    const std::vector<std::string> names = csv_cells(boost::to_lower_copy(line), separator);
    CsvHeader header{separator, names.size(), {}};
    for (std::size_t i = 0; i < column_names.size(); ++i)
      header.columns[i] = std::ranges::find(names, column_names[i]) - names.begin();
    if (std::ranges::max(header.columns) < names.size()) return header;
  }
  return std::nullopt;
}

// Adds the line's point, if it has one. Returns its fault, or nothing.
std::string add_csv_row(const std::string& line, const CsvHeader& header, bool has_decimal_commas,
                        std::vector<ConvergencePoint>& points) {
  std::vector<std::string> cells = csv_cells(line, header.separator);
  if (cells.empty()) return {};
  if (cells.size() > header.width) return "it has more cells than there are columns; write no comma in a number";
  cells.resize(header.width);
  std::array<double, column_names.size()> values{};
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::string& cell = cells[header.columns[i]];
    const std::string number = has_decimal_commas ? boost::replace_first_copy(cell, ",", ".") : cell;
    const auto [end, error] = std::from_chars(number.data(), number.data() + number.size(), values[i]);
    if (error == std::errc() && *end == '\0' && std::isfinite(values[i])) continue;
    return fmt::format("{} \"{:.40}\" {}", column_names[i], cell,
                       *end == ',' ? "has a comma, which may mark decimals or thousands; write only a decimal point"
                                   : "is not a finite number; mend it, or render again");
  }
  points.push_back({values[0], values[1], values[2], values[3]});
  return {};
}

}  // namespace

ConvergenceTable parse_convergence_csv(std::string_view text) {
  // Times and errors have fractions, so a text with no point marks them by commas.
  const bool has_decimal_commas = text.find('.') == std::string_view::npos;
  const std::vector<std::string> lines = csv_lines(text);
  ConvergenceTable table;
  std::optional<CsvHeader> header;
  for (std::size_t i = 0; i < lines.size() && table.fault.empty(); ++i) {
    if (!header) {
      header = parse_csv_header(lines[i]);
      continue;
    }
    const std::string fault = add_csv_row(lines[i], *header, has_decimal_commas, table.points);
    if (!fault.empty()) table.fault = fmt::format("line {}: {}", i + 1, fault);
  }
  if (!header) {
    table.fault =
        "this is not a record of convergence, which is UTF-8 text with the columns seconds, samples_per_pixel, rmse "
        "and relmse; give the .convergence.csv that `RenderRequest::reference` writes";
  } else if (table.points.empty() && table.fault.empty()) {
    table.fault = "it has no rows; render again";
  }
  return table;
}

}  // namespace warpath
