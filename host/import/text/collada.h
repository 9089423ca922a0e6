// A COLLADA file, checked and written again without the parts that Assimp misreads.
//
// Assimp recurses for ever on a cycle of nodes, gets the field of view of most cameras wrong, invents the cones of
// spot lights, and gives a highlight to materials that have none. So each camera and light is read here, and leaves an
// empty node behind for Assimp to place.
#pragma once

#include <map>
#include <string>

#include <warpath/scene.h>

#include "host/import/warnings.h"

namespace warpath::import {

// Cameras and lights are in the space of their nodes, and listed by those nodes' names.
struct PlainCollada {
  std::string text;
  std::map<std::string, Camera> cameras;
  std::map<std::string, Light> lights;
};

PlainCollada make_plain_collada(const std::string& text, Warnings& warnings);

}  // namespace warpath::import
