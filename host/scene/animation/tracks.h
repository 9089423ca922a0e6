// The value of an animation's track at any time, by glTF's rules of interpolation.
#pragma once

#include <array>
#include <vector>

#include <warpath/scene.h>

namespace warpath {

struct MaterialField;

using Property = AnimationTrack::Property;
using Quaternion = std::array<double, 4>;  // x, y, z, w

// The count of AnimationTrack::values that one key takes. The track must have a key.
inline std::size_t key_size(const AnimationTrack& track) { return track.values.size() / track.times.size(); }

// The row of the material table that a track names; null if it has none of the track's kind.
const MaterialField* field_of(const AnimationTrack& track);

// Whether it has keys, each with as many values as its property takes.
bool has_whole_keys(const AnimationTrack& track);

std::vector<double> value_at(const AnimationTrack& track, double time);

// The quaternion need not have unit length, since files round it.
Transform compose(const Double3& translation, const Quaternion& rotation, const Double3& scale);

}  // namespace warpath
