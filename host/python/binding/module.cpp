#include "host/python/binding/module.h"

#include <warpath/version.h>

// NOLINTNEXTLINE(performance-unnecessary-value-param)
NB_MODULE(_core, module) {
  using namespace warpath::python;
  nb::set_leak_warnings(false);  // a daemon thread keeps its objects to the end
  module.attr("build") = warpath::build_name();
  for (const auto bind : {bind_errors, bind_interpreter, bind_images, bind_materials, bind_media, bind_scenes,
                          bind_cameras, bind_tensors, bind_renderer})
    bind(module);
}
