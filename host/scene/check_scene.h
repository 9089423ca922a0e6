// A loaded scene has been repaired, but one built by hand could send a kernel outside its arrays.
#pragma once

#include <warpath/scene.h>

namespace warpath {

// Throws if an index is out of range, an array has the wrong length or a transform is singular.
void check_scene(const Scene& scene);

}  // namespace warpath
