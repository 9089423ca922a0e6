#include "host/cli/replay.h"

#include "host/cli/text.h"

namespace warpath::cli {

void repeat_option(const CLI::Option& option, std::vector<std::string>& words) {
  const std::string name = option.get_name();
  if (option.count() == 0 || option.get_positional()) return;
  if (option.get_expected_max() == 0) {
    words.push_back(option.as<bool>() ? name : name + "=false");
    return;
  }
  if (name == "--define" || name == "--light") {
    for (const std::string& value : option.results()) words.insert(words.end(), {name, value});
    return;
  }
  // A TOML array arrives as several words, and so does a repeated option, of which the last counts.
  const std::vector<std::string> parts = option.reduced_results();
  const bool is_array = parts.back().find(',') == std::string::npos && (name != "--env" || parts.size() == 3);
  words.insert(words.end(), {name, is_array ? join(parts) : parts.back()});
}

}  // namespace warpath::cli
