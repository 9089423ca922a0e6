#include <algorithm>
#include <charconv>
#include <ranges>
#include <utility>

#include <fmt/ranges.h>

#include <warpath/choices.h>
#include <warpath/error.h>
#include <warpath/names.h>

#include "host/backend/tuning/options.h"

namespace warpath {
namespace {

std::vector<std::string_view> split(std::string_view text, char delimiter) {
  std::vector<std::string_view> parts;
  for (const auto part : std::views::split(text, delimiter)) {
    std::string_view& word = parts.emplace_back(part.begin(), part.end());
    word.remove_prefix(std::min(word.find_first_not_of(' '), word.size()));
    word.remove_suffix(word.size() - (word.find_last_not_of(' ') + 1));
  }
  if (parts.empty()) parts.emplace_back();
  return parts;
}

std::vector<int> read_range(Axis axis, std::string_view text) {
  const auto refuse = [&](std::string_view advice) {
    throw Error(fmt::format("`{}`: cannot read \"{}\"; {}", setting_of(axis), text, advice));
  };
  std::vector<int> numbers;
  for (const std::string_view part : split(text, ':')) {
    const auto [end, error] = std::from_chars(part.begin(), part.end(), numbers.emplace_back());
    if (error != std::errc() || end != part.end() || numbers.back() < 0) refuse("give counts as A,B,C or FROM:TO:STEP");
  }
  if (numbers.size() == 1) return numbers;
  if (numbers.size() != 3 || numbers[0] > numbers[1] || numbers[2] < 1) {
    refuse("a range is FROM:TO:STEP, with FROM no more than TO and a STEP from 1");
  }
  const int steps = (numbers[1] - numbers[0]) / numbers[2];
  if (std::cmp_greater_equal(steps, max_sweep_points)) {
    refuse(fmt::format("a sweep has at most {} points, so take a longer STEP", max_sweep_points));
  }
  std::vector<int> values;
  for (int step = 0; step <= steps; ++step) values.push_back(numbers[0] + step * numbers[2]);
  return values;
}

}  // namespace

std::vector<Axis> all_axes() {
  std::vector<Axis> axes;
  for (const TuningOption& option : tuning_options()) axes.push_back(option.axis);
  return axes;
}

std::string name_of(Axis axis) { return option_of(axis).name; }
std::string setting_of(Axis axis) { return option_of(axis).setting; }
std::string help_of(Axis axis) { return option_of(axis).help; }
Names<int> value_names(Axis axis) { return option_of(axis).field.value_names(); }

std::string spell(Axis axis, int value) {
  for (const auto& [name, number] : value_names(axis)) {
    if (number == value) return name;
  }
  return std::to_string(value);
}

std::vector<int> read_values(Axis axis, std::string_view text) {
  const Names<int> names = value_names(axis);
  std::vector<int> values;
  for (const std::string_view part : split(text, ',')) {
    const auto named = names.find(std::string(part));
    if (!names.empty() && named == names.end()) {
      throw Error(fmt::format("`{}`: there is no \"{}\"; choose from {}", setting_of(axis), part,
                              fmt::join(std::views::keys(names), ", ")));
    }
    for (const int value : names.empty() ? read_range(axis, part) : std::vector{named->second}) {
      if (std::ranges::count(values, value) == 0) values.push_back(value);
    }
    if (values.size() > max_sweep_points) {
      throw Error(fmt::format("`{}`: a sweep has at most {} points; give fewer", setting_of(axis), max_sweep_points));
    }
  }
  return values;
}

void set_choice(Tuning& tuning, Axis axis, int value) { option_of(axis).field.set(tuning, value); }

Tuning tuning_of(const Choices& choices) {
  Tuning tuning;
  for (const auto& [axis, value] : choices) set_choice(tuning, axis, value);
  return tuning;
}

Choices choices_of(const Tuning& tuning) {
  Choices choices;
  for (const TuningOption& option : tuning_options()) {
    if (const std::optional<int> value = option.field.get(tuning)) choices[option.axis] = *value;
  }
  return choices;
}

int value_of(const LaunchReport& launch, Axis axis) { return option_of(axis).field.launched(launch); }

Choices choices_of(const LaunchReport& launch, bool classic) {
  using enum TuningOption::Devices;
  const bool on_gpu = launch.registers != 0;
  Choices choices;
  for (const TuningOption& option : tuning_options()) {
    const int value = option.field.launched(launch);
    const bool applies = option.used_by(launch.scheduler) && option.devices != (on_gpu ? cpu : gpu);
    if (applies && value >= option.min) choices[option.axis] = value;
  }
  if (!on_gpu) choices.erase(Axis::specialize);
  choices[Axis::classic] = 1;
  if (!classic) choices.erase(Axis::classic);
  return choices;
}

std::string options_of(const Choices& choices) {
  std::vector<std::string> words;
  for (const auto& [axis, value] : choices) {
    words.push_back("--" + name_of(axis));
    if (axis != Axis::classic) words.push_back(spell(axis, value));
  }
  return fmt::format("{}", fmt::join(words, " "));
}

}  // namespace warpath
