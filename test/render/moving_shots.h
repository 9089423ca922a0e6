// Small animated scenes built in code.
#pragma once

#include "test/render/studio.h"

namespace warpath::test {

// Adds a node with these tracks, and gives the scene an animation of one second if it has none.
std::uint32_t add_node(Scene& scene, AnimationNode node);

// Attaches the scene's last instance to a new node.
void attach_last(Scene& scene, AnimationNode node);

// Each runs from time 0 to 1.
AnimationTrack linear(AnimationTrack::Property property, std::vector<float> from, const std::vector<float>& to);
AnimationTrack spin_about_z(double turns);

// A wall and a floor under a dim sky, seen from +Z in 16x16 pixels. The functions below add one moving thing each.
Shot moving_stage();
void add_swinging_box(Shot& shot);    // it hangs from a turning node, which slides
void add_bending_ball(Shot& shot);    // with two joints, a morph target and smooth normals
void add_turning_lamp(Shot& shot);    // a rigid emitter
void add_unfolding_lamp(Shot& shot);  // an emitter that a morph target opens from a point
void add_passing_light(Shot& shot);   // a point light, which also brightens
void add_panning_camera(Shot& shot);
void add_changing_poster(Shot& shot);  // its texture slides, and it starts to glow

// The stage with all of them.
Shot moving_shot();

}  // namespace warpath::test
