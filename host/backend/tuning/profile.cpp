#include <algorithm>
#include <cstdlib>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <warpath/error.h>
#include <warpath/profile.h>

#include "host/system/files.h"
#include "host/system/one_line.h"
#include "host/system/user_folder.h"

namespace warpath {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

constexpr const char* format_name = "warpath profile";
constexpr int format_version = 1;
constexpr std::uintmax_t max_bytes = 1 << 24;

ProfileEntry read_entry(const Json& stored) {
  ProfileEntry entry{{stored.at("device"), stored.at("build"), stored.at("kernel"), stored.at("exact")}};
  const Json& tuning = stored.at("tuning");
  for (const Axis axis : all_axes()) {
    const auto value = tuning.find(name_of(axis));
    if (value == tuning.end()) continue;
    const std::vector<int> values =
        read_values(axis, value->is_number() ? value->dump() : value->get_ref<const std::string&>());
    if (values.size() != 1) throw Error(fmt::format("`{}` has several values", setting_of(axis)));
    entry.choices[axis] = values.front();
  }
  if (!tuning.is_object() || entry.choices.size() != tuning.size()) throw Error("it has an unknown option");
  return entry;
}

Json to_json(const ProfileEntry& entry) {
  Json tuning = Json::object();
  for (const auto& [axis, value] : entry.choices) {
    tuning[name_of(axis)] = value_names(axis).empty() ? Json(value) : Json(spell(axis, value));
  }
  const ProfileKey& key = entry.key;
  return {
      {"device", key.device}, {"build", key.build}, {"kernel", key.kernel}, {"exact", key.exact}, {"tuning", tuning}};
}

// Thresholds that were tuned for one design say nothing about another.
bool same_design(const Choices& first, const Choices& second) {
  const auto design = [](const Choices& choices) {
    const Tuning tuning = tuning_of(choices);
    return std::tuple(tuning.scheduler, tuning.loop.value_or(Loop::while_while), tuning.classic);
  };
  return design(first) == design(second);
}

std::string describe(const Choices& choices) {
  std::string text;
  for (const auto& [axis, value] : choices) {
    text += fmt::format("{}`{}`", text.empty() ? "" : " ", setting_of(axis));
    if (axis != Axis::classic) text += " " + spell(axis, value);
  }
  return text;
}

ProfileUse mix(const std::string& name, const Choices& saved, const Choices& flags,
               const std::function<void(const Tuning&)>& resolve) {
  Choices mixed = flags;
  Choices taken;
  for (const auto& choice : saved) {
    if (mixed.insert(choice).second) taken.insert(choice);
  }
  if (!same_design(mixed, saved)) {
    return {flags, false, fmt::format("not using the profile {}: it tunes another scheduler or loop", name)};
  }
  try {
    // Only a precompiled kernel is looked for, so that reading a profile never waits for a compiler.
    Tuning tuning = tuning_of(mixed);
    if (tuning.specialize == Specialize::automatic) tuning.specialize = Specialize::off;
    resolve(tuning);
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::input) throw;
    return {flags, false,
            fmt::format("not using the profile {}: it does not suit this render ({})", name, error.what())};
  }
  const std::string what = !taken.empty()  ? describe(taken)
                           : saved.empty() ? "the defaults"
                                           : "the given options replace all of it";
  return {mixed, true, fmt::format("using the profile {}: {}", name, what)};
}

}  // namespace

std::optional<fs::path> default_profile_file() {
  const std::optional<fs::path> folder = user_folder("XDG_CONFIG_HOME", ".config");
  return folder ? std::optional(*folder / "profile.json") : std::nullopt;
}

std::vector<ProfileEntry> read_profile(const fs::path& file) {
  const auto damaged = [&](std::string_view cause) {
    return Error(fmt::format("{}: it is not a warpath profile, or is damaged ({}); name another file, or remove it",
                             file.string(), one_line(cause)));
  };
  std::error_code unreadable;
  if (fs::file_size(file, unreadable) > max_bytes && !unreadable) throw damaged("it is over 16 MiB");
  const Json stored = Json::parse(read_file(file), nullptr, false);
  if (!stored.contains("format") || stored["format"] != format_name) throw damaged("its format is unknown");
  if (!stored.contains("version") || stored["version"] != format_version) {
    throw Error(fmt::format("{}: this warpath reads only version {} of the profile format; name another file",
                            file.string(), format_version));
  }
  try {
    std::vector<ProfileEntry> entries;
    for (const Json& entry : stored.at("entries").get_ref<const Json::array_t&>()) entries.push_back(read_entry(entry));
    return entries;
  } catch (const Json::exception& error) {
    throw damaged(error.what());
  } catch (const Error& error) {
    throw damaged(error.what());
  }
}

void require_savable(const fs::path& file) {
  std::error_code reported_below;
  if (file == default_profile_file()) fs::create_directories(file.parent_path(), reported_below);
  require_writable(file);
  if (fs::exists(file) && !fs::is_empty(file)) read_profile(file);
}

void save_profile(const fs::path& file, ProfileEntry entry) {
  require_savable(file);
  entry.choices.erase(Axis::builder);
  entry.choices.erase(Axis::specialize);
  Json entries = Json::array();
  if (fs::exists(file) && !fs::is_empty(file)) {
    for (const ProfileEntry& old : read_profile(file)) {
      if (old.key != entry.key) entries.push_back(to_json(old));
    }
  }
  entries.push_back(to_json(entry));
  const Json stored{{"format", format_name}, {"version", format_version}, {"entries", entries}};
  replace_file(file, stored.dump(2) + "\n");
}

ProfileUse apply_profile(const fs::path& file, bool named, const ProfileKey& key, const Choices& flags,
                         const std::function<void(const Tuning&)>& resolve) {
  std::vector<ProfileEntry> entries;
  try {
    std::error_code absent;
    if (named || fs::exists(file, absent)) entries = read_profile(file);
  } catch (const Error& error) {
    if (named) throw;
    return {flags, false, fmt::format("not using the profile {}", error.what())};
  }
  std::string why = named ? fmt::format("it has no entry for the {}{} kernel on {}", key.exact ? "exact " : "",
                                        key.kernel, key.device)
                          : "";
  for (const ProfileEntry& entry : entries) {
    if (entry.key == key) return mix(file.string(), entry.choices, flags, resolve);
    if (entry.key == ProfileKey{key.device, entry.key.build, key.kernel, key.exact}) {
      why = fmt::format("it is stale, being from build {} and not {}", entry.key.build, key.build);
    }
  }
  if (why.empty()) return {flags};
  return {flags, false, fmt::format("not using the profile {}: {}; save a new sweep", file.string(), why)};
}

}  // namespace warpath
