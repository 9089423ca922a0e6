// Loading a page in headless Chromium.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace warpath::test {

// The page after its scripts have run, or nothing if Chromium is not installed. No host name resolves, so the page
// must need none.
std::optional<std::string> load_in_browser(const std::filesystem::path& page);

}  // namespace warpath::test
