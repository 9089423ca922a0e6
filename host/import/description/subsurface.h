// Converts between the single-scattering albedo of a thick medium and the colour that it shows through a boundary.
#pragma once

#include <warpath/scene.h>

namespace warpath::import {

// The part of the light that enters a thick medium under a smooth boundary of that index, and comes out again.
Double3 subsurface_reflectance(const Double3& albedo, double anisotropy, double ior);

// The same under translucent_boundary(), which holds less light in.
Double3 translucent_reflectance(const Double3& albedo, double anisotropy, double ior);

// The inverse of translucent_reflectance().
Double3 translucent_albedo(const Double3& reflectance, double anisotropy, double ior);

}  // namespace warpath::import
