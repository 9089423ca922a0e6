#include "host/distribute/rank_consistency.h"

#include <algorithm>
#include <ranges>
#include <set>

#include <fmt/ranges.h>

#include <warpath/error.h>

namespace warpath {
namespace {

std::string as_message(const std::vector<std::string>& lines) { return fmt::format("{}", fmt::join(lines, "\n")); }

std::vector<std::string> lines_of(const std::string& message) {
  std::vector<std::string> lines;
  for (const auto line : std::views::split(message, '\n')) lines.emplace_back(line.begin(), line.end());
  return lines;
}

template <typename Number>
std::string to_text(std::optional<Number> value) {
  return value ? fmt::format("{}", *value) : "none";
}

std::map<std::string, std::string> describe_work(const Image& blank, const Plan& plan) {
  const Provenance& provenance = *blank.provenance;
  std::map<std::string, std::string> work{
      {"scene", provenance.scene_hash},
      {"size", fmt::format("{}x{}", blank.frame_width, blank.frame_height)},
      {"crop", fmt::format("{},{},{},{}", blank.left, blank.top, blank.width, blank.height)},
      {"seed", std::to_string(provenance.seed)},
      {"spp", to_text(plan.samples)},
      {"shard", fmt::format("{}/{}", plan.shard, plan.shards)},
      {"time-limit", to_text(plan.time_limit)},
      {"noise-target", to_text(plan.noise_target)},
      {"checkpoint-every", to_text(plan.on_checkpoint ? plan.checkpoint_every : std::nullopt)},
      {"reference", plan.on_doubling ? "given" : "none"},
      {"benchmark", plan.benchmark ? "on" : "off"}};
  work.insert(provenance.settings.begin(), provenance.settings.end());
  return work;
}

void require_same(Team* team, const std::map<std::string, std::string>& work) {
  std::vector<std::string> names;
  std::vector<std::string> values;
  for (const auto& [name, value] : work) {
    names.push_back(name);
    values.push_back(value);
  }
  const std::vector<std::string> messages = share(team, as_message(values));
  const auto odd = std::ranges::find_if(messages, [&](const std::string& message) { return message != messages[0]; });
  if (odd == messages.end()) return;
  const std::vector<std::string> first = lines_of(messages[0]);
  const std::vector<std::string> second = lines_of(*odd);
  std::vector<std::string> differences;
  for (std::size_t at = 0; at < names.size(); ++at) {
    if (first[at] != second[at])
      differences.push_back(fmt::format("{} ({} against {})", names[at], first[at], second[at]));
  }
  throw Error(fmt::format(
      "`DeviceChoice::team`: ranks 0 and {} differ in {}; give every rank the same program, files and options",
      odd - messages.begin(), fmt::join(differences, ", ")));
}

}  // namespace

void require_same_work(Team* team, const Image& blank, const Plan& plan) {
  // Builds are compared first, since different builds may format the rest differently.
  require_same(team, {{"build", blank.provenance->build}});
  require_same(team, describe_work(blank, plan));
}

void require_same_views(Team* team, std::size_t views) {
  require_same(team, {{"their number of views", std::to_string(views)}});
}

std::string join_names(Team* team, const std::vector<std::string>& names) {
  const std::vector<std::string> all = lines_of(as_message(share(team, as_message(names))));
  return fmt::format("{}", fmt::join(std::set(all.begin(), all.end()), " + "));
}

}  // namespace warpath
