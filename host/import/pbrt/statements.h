// The statements of a pbrt scene, each with the graphics state in which it stands.
//
// Names are not yet looked up, since a scene may use a material, a texture or an object before it defines it.
#pragma once

#include "host/import/description/parameters.h"

namespace warpath::import::pbrt {

using SharedEntity = std::shared_ptr<const Entity>;

struct Placed {
  Entity entity;
  Transform transform;  // to the world, but from it for the camera
};

// A statement that refers to something by its name.
struct Reference {
  Location where;
  std::string name;
};

struct ShapeStatement : Placed {
  bool is_reversed = false;
  SharedEntity material;  // or else the named one, or else the default
  std::optional<Reference> named_material;
  SharedEntity area_light;
  Reference inside_medium, outside_medium;
};

struct Statements {
  std::optional<Placed> camera;
  Reference camera_medium;
  Entity film, sampler, filter, integrator;

  std::vector<Placed> lights;
  std::vector<ShapeStatement> shapes;
  std::map<std::string, std::vector<ShapeStatement>> objects;
  std::vector<std::pair<Reference, Transform>> instances;
  std::map<std::string, Entity> materials, float_textures, spectrum_textures;
  std::map<std::string, Placed> media;
};

// Reads the main file and all that it includes.
Statements parse(Sources& sources);

}  // namespace warpath::import::pbrt
