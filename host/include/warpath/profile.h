// Saved profiles: the fastest launch that a sweep found, for each device, build and kernel. docs/tuning.md has the
// format.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <warpath/choices.h>

namespace warpath {

struct ProfileKey {
  std::string device;
  std::string build;
  std::string kernel;  // of the scene's launch with no tuning
  bool exact = false;

  bool operator==(const ProfileKey&) const = default;
};

struct ProfileEntry {
  ProfileKey key;
  Choices choices;
};

// Under $XDG_CONFIG_HOME, or else ~/.config. Absent if neither is known.
std::optional<std::filesystem::path> default_profile_file();

std::vector<ProfileEntry> read_profile(const std::filesystem::path& file);

// Throws unless `file` is writable, and is a profile if it exists.
void require_savable(const std::filesystem::path& file);

// Keeps the entries of other keys. The builder and `specialize` are not stored: their best values depend on the
// length of the render.
void save_profile(const std::filesystem::path& file, ProfileEntry entry);

struct ProfileUse {
  Choices choices;  // to launch with
  bool used = false;
  std::string note;  // for the user; empty if the profile does not concern this render
};

// The entry for `key` with `flags` overriding it, or `flags` alone if the two conflict. `resolve` throws if it cannot
// launch a tuning. A `file` that cannot be read is an error if the user `named` it, and else only noted.
ProfileUse apply_profile(const std::filesystem::path& file, bool named, const ProfileKey& key, const Choices& flags,
                         const std::function<void(const Tuning&)>& resolve);

}  // namespace warpath
