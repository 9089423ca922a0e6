// A loaded scene has been repaired, but one built by hand could send a kernel outside its arrays.
#pragma once

#include <span>

#include <warpath/scene.h>

namespace warpath {

// Throws if an index is out of range, an array has the wrong length or a transform is singular.
void check_scene(const Scene& scene);

// The same for materials, of a scene that has so many media.
void check_media(std::span<const Material> materials, std::size_t media);
void check_textures(std::span<const Material> materials, std::span<const Bitmap> bitmaps);

}  // namespace warpath
