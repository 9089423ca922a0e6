// The parts of warpath._core. The package checks the shapes and values of its arguments before it calls them, and
// warpath/_core.pyi states their types.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

namespace warpath::python {

namespace nb = nanobind;

void bind_errors(nb::module_& module);
void bind_interpreter(nb::module_& module);
void bind_images(nb::module_& module);
void bind_materials(nb::module_& module);
void bind_media(nb::module_& module);
void bind_scenes(nb::module_& module);
void bind_cameras(nb::module_& module);
void bind_tensors(nb::module_& module);
void bind_renderer(nb::module_& module);

}  // namespace warpath::python
