// Helpers that add options whose value is a count, a vector or a name from a list.
#pragma once

#include <optional>

#include <CLI/CLI.hpp>
#include <fmt/ranges.h>

#include <warpath/names.h>

#include "host/cli/text.h"

namespace warpath::cli {

template <typename Target>
CLI::Option* add_count(CLI::App& command, const std::string& name, Target& target, const std::string& description) {
  return command.add_option(name, target, description)->type_name("N")->transform(without_leading_zeros);
}

// Reads a fixed number of values for the option `name`. `shape` is its placeholder in --help, such as X,Y,Z.
template <typename Array>
Array read_parts(const std::string& text, const std::string& name, const std::string& shape, char delimiter) {
  // A config file's array arrives with commas.
  std::string list = lowercase(text);
  std::ranges::replace(list, delimiter, ',');
  const std::vector<std::string> parts = split(list, ',');
  Array values{};
  bool readable = parts.size() == values.size();
  for (std::size_t i = 0; readable && i < values.size(); ++i) {
    const std::string part = without_leading_zeros(trimmed(parts[i]));
    readable = !part.empty() && read_number(part, values[i]);
  }
  if (!readable) throw CLI::ValidationError(name, fmt::format("cannot read \"{}\" as {}", text, shape));
  return values;
}

template <typename Array>
CLI::Option* add_parts(CLI::App& command, const std::string& name, std::optional<Array>& target,
                       const std::string& shape, char delimiter, const std::string& description) {
  const auto read = [&target, name, shape, delimiter](const std::string& text) {
    target = read_parts<Array>(text, name, shape, delimiter);
  };
  return command.add_option_function<std::string>(name, read, description)->type_name(shape);
}

inline Crop read_window(const std::string& text, const std::string& name) {
  const auto [left, top, width, height] = read_parts<std::array<std::uint32_t, 4>>(text, name, "X,Y,W,H", ',');
  return {left, top, width, height};
}

inline CLI::Option* add_crop(CLI::App& command, std::optional<Crop>& crop, const std::string& description) {
  const auto read = [&crop](const std::string& text) { crop = read_window(text, "--crop"); };
  return command.add_option_function<std::string>("--crop", read, description)->type_name("X,Y,W,H");
}

inline CLI::Option* add_outputs(CLI::App& command, std::vector<std::string>& files, const std::string& description) {
  return command.add_option("-o,--output", files, description + "; may be repeated")
      ->type_name("FILE")
      ->allow_extra_args(false);
}

// A label is taken one at a time, because CLI11 would read one such as "[Veach, 1997]" as a list.
inline CLI::Option* add_labels(CLI::App& command, std::vector<std::string>& labels, const std::string& description) {
  return command.add_option("--label")
      ->description(description)
      ->type_name("LABEL")
      ->each([&labels](const std::string& label) { labels.push_back(label); });
}

// Calls `store` with each choice that the user names.
template <typename Choice, typename Store>
CLI::Option* add_names(CLI::App& command, const std::string& name, const Names<Choice>& names, const Store& store,
                       const std::string& description) {
  std::vector<std::string> words;
  for (const auto& entry : names) words.push_back(entry.first);
  const auto read = [=](const std::string& word) {
    const auto found = names.find(trimmed(word));
    if (found == names.end())
      throw CLI::ValidationError(fmt::format("there is no \"{}\"; choose from {}", word, fmt::join(words, ", ")));
    store(found->second);
  };
  return command.add_option(name)
      ->description(description)
      ->type_name(fmt::format("{}", fmt::join(words, "|")))
      ->each(read);
}

template <typename Choice, typename Target>
CLI::Option* add_choice(CLI::App& command, const std::string& name, Target& target, const std::string& description) {
  return add_names(command, name, names_of(Choice{}), [&target](Choice choice) { target = choice; }, description);
}

}  // namespace warpath::cli
