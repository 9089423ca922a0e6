// Combining a request's tuning with a saved profile.
#pragma once

#include <warpath/request.h>

namespace warpath {

struct RequestedTuning {
  Tuning tuning;
  std::optional<std::filesystem::path> profile;  // if one was used
  std::string note;                              // for the user; may be empty
};

RequestedTuning requested_tuning(const Context& context, DeviceScene& scene, const Settings& settings,
                                 const RenderRequest& request);

}  // namespace warpath
