#include "host/distribute/rank_consistency.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include <fmt/ranges.h>

#include <warpath/error.h>

namespace warpath {
namespace {

using WorkSettings = std::map<std::string, std::string>;  // the value of each setting, by its name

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

WorkSettings describe_work(const Image& blank, const Plan& plan) {
  const Provenance& provenance = *blank.provenance;
  WorkSettings work{{"scene", provenance.scene_hash},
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

std::string encode_work(const WorkSettings& work) {
  std::vector<std::string> lines;
  lines.reserve(work.size());
  for (const auto& [name, value] : work) lines.push_back(fmt::format("{}={}", name, value));
  return as_message(lines);
}

WorkSettings decode_work(const std::string& message) {
  WorkSettings work;
  for (const std::string& line : lines_of(message)) {
    const std::size_t equals = line.find('=');
    work[line.substr(0, equals)] = line.substr(equals + 1);
  }
  return work;
}

// Some settings are recorded only if they are used, so ranks may differ in the names too.
void require_same(Team* team, const WorkSettings& work) {
  const std::vector<std::string> messages = share(team, encode_work(work));
  const auto odd = std::ranges::find_if(messages, [&](const std::string& message) { return message != messages[0]; });
  if (odd == messages.end()) return;
  WorkSettings first = decode_work(messages[0]);
  WorkSettings second = decode_work(*odd);
  for (const auto& entry : second) first.try_emplace(entry.first, "unset");
  std::vector<std::string> differences;
  for (const auto& [name, value] : first) {
    const std::string& other = second.try_emplace(name, "unset").first->second;
    if (value != other) differences.push_back(fmt::format("{} ({} against {})", name, value, other));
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
