// The rays that are timed. They are made on the CPU in exact arithmetic, so they depend on the scene, the settings and
// their number, and on no tree or device. Every surface counts as opaque.
#pragma once

#include <vector>

#include <warpath/bench.h>

#include "host/compile/compiled_scene.h"
#include "megakernel/path/job.h"
#include "megakernel/path/render_view.h"
#include "megakernel/schedule/bench/trace_launch.h"

namespace warpath {

// Which of a render's jobs give the camera rays: `count` of them, in runs of 32 that begin 32 x `stride` apart.
struct CameraJobs {
  std::uint32_t count;
  std::uint32_t stride = 1;

  // From about `rays` to twice as many: whole samples, or in a frame of more pixels than that, tiles from all over it.
  static CameraJobs about(std::uint32_t rays, std::uint32_t pixels);
};

inline bool takes_any_hit(RayKind kind) { return kind == RayKind::ambient_occlusion || kind == RayKind::shadow; }

class RayMaker {
 public:
  // Finds the first hits. The scene and the tree must outlive it.
  RayMaker(const CompiledScene& scene, const bvh::Tree& tree, const Settings& settings, CameraJobs jobs);
  RayMaker(const RayMaker&) = delete;
  RayMaker& operator=(const RayMaker&) = delete;

  // As many as there are camera rays, unless nothing is hit or hardly any hit faces a light.
  std::vector<RayRecord> make(RayKind kind) const;

  bool hits_anything() const { return !first_hits_.empty(); }

 private:
  struct FirstHit {
    std::uint32_t camera_ray;
    bvh::Hit hit;
  };

  struct CameraSample {
    Sampler sampler;
    Ray ray;
  };

  CameraSample camera_sample(std::uint32_t index) const;

  // One with a limit of zero if there is none to trace. Each `round` draws other random numbers.
  Ray secondary_ray(const FirstHit& first, RayKind kind, std::uint32_t round) const;

  std::vector<float> filter_;
  RenderView view_;
  ViewRecord record_;
  CameraJobs jobs_;
  JobSlice order_;
  std::vector<FirstHit> first_hits_;
  float occlusion_reach_ = 0;
};

}  // namespace warpath
