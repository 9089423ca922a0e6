// Vertex normals for OBJ faces that have a smoothing group (`s`) and no normals of their own.
#pragma once

#include "host/import/obj/obj_file.h"

namespace warpath::import::obj {

// A vertex's normal in a smoothing group is the mean of the normals of that group's faces around it, weighted by their
// corner angles (Thürmer and Wüthrich, "Computing Vertex Normals from Polygonal Facets", 1998). Their winding does not
// matter, and a doubled face counts once. A material whose faces would all stay flat gets no normals. Returns whether
// any were added.
bool add_smooth_normals(ObjFile& file);

}  // namespace warpath::import::obj
