// Converting Settings to the kernel's records, and to the text that an EXR stores.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include <warpath/image.h>
#include <warpath/settings.h>

#include "host/compile/compiled_scene.h"
#include "megakernel/path/render_view.h"

namespace warpath {

// The window that is rendered.
Crop window_of(const Settings& settings);

// The film's channels, in order.
std::vector<std::string> channels_of(const Settings& settings);

// For one view. The caller adds the scene, the view's record and the film's words.
RenderView render_view_of(const Settings& settings);

// As the view would see through that camera, with no filter. Its eye is measured from `origin`.
CameraRecord camera_record_of(const Settings& settings, const Camera& camera, const Double3& origin);

// `filter` is the address of the filter's table on the device, or null for the box filter.
ViewRecord view_record_of(const Settings& settings, const float* filter, const CompiledScene& scene);

bool has_clipping_planes(const Settings& settings);
Features features_of_view(const Settings& settings);

std::array<float, 16> world_to_camera(const Camera& camera);

// For Provenance::settings. The keys and the spelling of the values are part of the EXR format.
std::map<std::string, std::string> describe(const Settings& settings);
std::map<std::string, std::string> describe(const Lighting& lighting);
void record_sky_rotation(std::map<std::string, std::string>& settings, float degrees);
void record_light_scale(std::map<std::string, std::string>& settings, float scale);

}  // namespace warpath
