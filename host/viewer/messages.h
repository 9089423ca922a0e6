// The JSON that the page and the server exchange. It is private to one build, and may change with it.
#pragma once

#include "host/viewer/live_render.h"
#include "host/viewer/server.h"

namespace warpath::viewer {

// /scene describes what can be chosen. /frame, /pick and /command each take a state.
std::map<std::string, Handler> handlers_of(LiveRender& render, const ViewerRequest& request, const std::string& device);

}  // namespace warpath::viewer
