#include <warpath/viewer.h>

#include "host/system/require.h"
#include "host/viewer/messages.h"

namespace warpath {

void run_viewer(Context& context, const ViewerRequest& request) {
  validate(Plan{.samples = request.samples, .tuning = request.tuning});
  require(!request.scene.tour.is_given() && !request.scene.settings.crop, "the viewer takes no tour and no crop");
  require(request.on_listening && request.cancelled,
          "give `ViewerRequest::on_listening` and `ViewerRequest::cancelled`");
  if (request.denoise) static_cast<void>(Denoiser());  // a missing library is refused before anything is loaded
  StagedScene staged = load_staged(request.scene);
  staged.settings.crop.reset();  // of a pbrt or Mitsuba scene
  if (request.on_load) request.on_load(staged);
  viewer::LiveRender render(context, request, std::move(staged));
  viewer::serve(request.port, viewer::handlers_of(render, request, context.device_name()), request.on_listening,
                request.cancelled);
}

}  // namespace warpath
