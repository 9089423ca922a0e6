// Refusing a RenderRequest whose outputs cannot serve it, before its scene is loaded.
#pragma once

#include <warpath/request.h>

namespace warpath {

// `outputs` are the request's. It looks at no file.
void check_outputs(const RenderRequest& request, const ImageOutputs& outputs);

}  // namespace warpath
