// Hashes that show whether two shards or checkpoints are of the same scene. Each is sixteen hexadecimal digits.
//
// They are stored in checkpoints, so they are taken from the public values, in a fixed order, and not from the
// device's records, which a later build may lay out differently. Names, cameras, culling and warnings do not count.
#pragma once

#include <string>

#include <warpath/scene.h>

namespace warpath {

std::string hash_of(const Scene& scene);
std::string hash_of(const Bitmap& bitmap);

std::string hash_of_text(std::string_view text);

}  // namespace warpath
