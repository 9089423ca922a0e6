#include "host/render/requested_tuning.h"

#include <warpath/profile.h>
#include <warpath/version.h>

namespace warpath {

RequestedTuning requested_tuning(const Context& context, DeviceScene& scene, const Settings& settings,
                                 const RenderRequest& request) {
  const std::optional<std::filesystem::path> file = request.profile ? request.profile : default_profile_file();
  std::error_code absent;
  if (!request.use_profile || !file || (!request.profile && !exists(*file, absent))) return {request.plan.tuning};

  Choices given = choices_of(request.plan.tuning);
  given.insert(request.pinned.begin(), request.pinned.end());
  const DeviceChoice& device = context.choice();
  const LaunchReport untuned = scene.resolve(settings, {.specialize = Specialize::off});
  if (device.threads && choices_of(untuned, false).contains(Axis::threads)) given[Axis::threads] = *device.threads;

  const ProfileKey key{context.device_name(), build_name(), untuned.kernel, device.exact};
  const ProfileUse use = apply_profile(*file, request.profile.has_value(), key, given,
                                       [&](const Tuning& tuning) { scene.resolve(settings, tuning); });
  return {tuning_of(use.choices), use.used ? file : std::nullopt, use.note};
}

}  // namespace warpath
