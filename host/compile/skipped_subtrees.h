// Finding, for each side of each triangle, a subtree that rays leaving that side need not visit.
#pragma once

#include "bvh/build/tree.h"

namespace warpath {

// A ray starts inside the boxes of all the ancestors of the triangle that it leaves, so it would visit them all. This
// stores in each triangle's record, for each side, the highest ancestor whose triangles all lie behind that side.
//
// It changes no hit. A triangle counts as behind only if the rounding error of the triangle test cannot bring it in
// front of any origin that Surface::origin_for() gives. The tree must be of a CompiledGeometry. Only bvh4 is changed,
// and only mesh 0, since a subtree of any other mesh is shared by its instances. The time is linear in the triangles.
void find_skipped_subtrees(bvh::Tree& tree);

}  // namespace warpath
