// The records of views that move, or that belong to a world.
#pragma once

#include <span>

#include <warpath/settings.h>

#include "host/backend/device.h"
#include "megakernel/path/render_view.h"

namespace warpath {

// Whether its camera changes while the shutter is open.
bool camera_moves(const Settings& view);

// For RenderView::motions: null if no camera moves and all views are of world 0. `memory` gets what that points to.
// `filter` is as for view_record_of().
const ViewMotion* upload_view_motions(Device& device, std::span<const Settings> views, const float* filter,
                                      const Double3& origin, std::vector<Allocation>& memory);

// For Provenance::settings. It is empty for a view of world 0 whose camera stays.
std::map<std::string, std::string> describe_motion(const Settings& view);

}  // namespace warpath
