#include "host/python/binding/errors.h"

namespace warpath::python {
namespace {

void translate(const std::exception_ptr& thrown, void* error_type) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    PyErr_SetObject(static_cast<PyObject*>(error_type), text(with_argument_names(error.what())).ptr());
  } catch (const std::invalid_argument& error) {
    PyErr_SetObject(PyExc_ValueError, text(with_argument_names(error.what())).ptr());
  }
}

}  // namespace

nb::str text(std::string_view bytes) {
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(bytes.data(), static_cast<Py_ssize_t>(bytes.size()), "replace"));
}

std::string with_argument_names(std::string_view message) {
  static const SettingNames arguments{
      {"CompareOptions::flip = false", "flip=False"},
      {"CompareOptions::reference_converged", "`converged`"},
      {"CompareOptions::tolerances", "`tolerances`"},
      {"DeviceChoice::exact", "`exact`"},
      {"DeviceChoice::kind", "`device`"},
      {"DeviceChoice::max_memory", "`max_memory`"},
      {"DeviceChoice::threads", "`threads`"},
      {"Display::exposure", "`exposure`"},
      {"Display::tone_map", "`tonemap`"},
      {"Display::white_balance", "`white_balance`"},
      {"Lighting::light_scale", "`scale`"},
      {"Lighting::sky_map/sky_radiance", "`sky`"},
      {"Lighting::sky_rotation", "`rotation`"},
      {"Lighting::sky_scale", "`scale`"},
      {"LoadOptions::animation", "`animation`"},
      {"LoadOptions::confine", "`confine`"},
      {"LoadOptions::defines", "`defines`"},
      {"LoadOptions::variant", "`variant`"},
      {"OutputOptions::backdrop", "`backdrop`"},
      {"Plan::samples", "`spp`"},
      {"Sampling::guiding", "`guiding`"},
      {"Settings::aperture", "`aperture`"},
      {"Settings::clamp", "`clamp`"},
      {"Settings::crop", "a cropped `K` and `size`"},
      {"Settings::focus_distance", "`focus_distance`"},
      {"Settings::fps", "`fps`"},
      {"Settings::gbuffer", "`gbuffer`"},
      {"Settings::max_bounces", "`max_bounces`"},
      {"Settings::shutter", "`shutter`"},
      {"Settings::shutter_cameras", "`end_cameras`"},
      {"Settings::time", "`time`"},
      {"Settings::transparent", "`transparent`"},
      {"Settings::width/height", "`size`"},
      {"Settings::world", "`worlds`"},
      {"Staging::eye", "the camera's position"},
      {"Staging::fov", "`fov`"},
      {"Tuning::specialize", "`specialize`"},
  };
  return rename_settings(message, arguments);
}

nb::tuple messages(const std::vector<std::string>& lines) {
  nb::list list;
  for (const std::string& line : lines) list.append(text(with_argument_names(line)));
  return nb::tuple(list);
}

void bind_errors(nb::module_& module) {
  PyObject* type = PyErr_NewExceptionWithDoc("warpath.Error",
                                             "A file could not be read or written, or the device failed or is full.",
                                             PyExc_RuntimeError, nullptr);
  module.attr("Error") = nb::handle(type);
  nb::register_exception_translator(translate, type);
}

}  // namespace warpath::python
