// All that decides the value of a sample, and where the value goes.
#pragma once

#include "megakernel/path/film.h"
#include "megakernel/scene/scene_view.h"
#include "megakernel/shade/camera.h"

namespace warpath {

// What a launch reports. Zero at its start.
struct Counters {
  std::uint32_t next_job;
  std::uint32_t lost_samples;    // not finite, and counted as black
  std::uint32_t capped_samples;  // above max_sample_value
  std::uint64_t rays;
};

struct RenderView {
  SceneView scene;
  CameraRecord camera;
  Film film;
  Counters* counters;

  SeedKey seed;
  std::uint32_t left, top, width;  // of the crop window
  std::uint32_t frame_width;
  std::uint32_t max_bounces;
  float clamp;  // on a sample's strongest channel; infinite for none
  bool single_scatter;
  bool transparent;  // the camera does not see the sky
};

}  // namespace warpath
