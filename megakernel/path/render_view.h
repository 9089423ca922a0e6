// All that decides the value of a sample, and where the value goes.
#pragma once

#include "megakernel/path/film.h"
#include "megakernel/path/media.h"
#include "megakernel/scene/guide_records.h"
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

// A path survives a bounce with the probability of its throughput times `scale`.
struct RouletteRule {
  static constexpr std::uint32_t never = 0xFFFFFFFFU;
  static constexpr float cap = 0.95F;  // on that probability, so that paths end where nothing is absorbed

  std::uint32_t first_bounce = 3;
  std::uint32_t first_capped_bounce = 3;
  float scale = 1;

  // Until the cap applies. The ray of a sharp bounce may find a light that no light sample could.
  bool spares_sharp_bounces = false;
};

struct Ablations {
  bool white_noise;
  bool only_light_samples, only_bsdf_samples;  // wherever the other kind could find the same light
};

struct ViewMotion {
  const CameraRecord* cameras;  // keys over the shutter, one more than the segments
  std::uint32_t segments;       // 0 if the camera stays
  std::uint32_t world;
};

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
  Ablations ablations;
  bool transparent_glass;  // nor does the camera see the sky through glass
  RouletteRule roulette;
  Guide guide;
  const ViewMotion* motions;  // by view; null if no camera moves and all are of world 0

  WARPATH_FUNCTION std::uint32_t world_of(std::uint32_t view) const {
    return motions != nullptr ? motions[view].world : 0;
  }
};

}  // namespace warpath
