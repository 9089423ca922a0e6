// All that decides the value of a sample, and where the value goes.
#pragma once

#include "megakernel/path/film.h"
#include "megakernel/path/media.h"
#include "megakernel/shade/camera.h"

namespace warpath {

struct SampleFaults {
  std::uint32_t lost;    // not finite, and counted as black
  std::uint32_t capped;  // above max_sample_value
};

// What differs between the views of one film.
struct alignas(16) ViewRecord {
  CameraRecord camera;
  SeedKey seed;
  float znear, zfar;  // along the camera's axis
  Media media;        // in which the camera's rays start
};
static_assert(sizeof(ViewRecord) == 160);

struct RenderView {
  SceneView scene;
  const ViewRecord* views;
  FilmView film;  // holds the views one after another

  std::uint32_t left, top, width, height;  // of the crop window
  std::uint32_t frame_width;
  std::uint32_t max_bounces;
  float clamp;  // on a sample's strongest channel; infinite for none
  bool single_scatter;
  bool transparent;  // the camera does not see the sky
  bool clips;        // some view has a clipping plane
};

}  // namespace warpath
