// What a Film holds. Each device has sums of its own, and the image is their total over all devices and ranks.
#pragma once

#include <deque>

#include "host/render/context_state.h"
#include "host/render/device_film.h"

namespace warpath {

// In a team, every rank calls develop() and noise() together.
struct Film::State {
  // Of all views.
  std::uint64_t pixels() const;

  // The view's size and provenance, with no channels.
  Image blank(std::size_t view) const;

  // Only rank 0 gets channels, and only its `keep_sums` counts.
  Image develop(std::size_t view, bool keep_sums) const;

  // The root of the estimated relMSE of the one view. Every pixel must hold exactly that even number of samples.
  double noise(std::uint64_t samples) const;

  // Whether one device holds all the sums.
  bool is_on_one_device() const;

  Context context;
  std::vector<Settings> views;
  std::deque<DeviceFilm> devices;                 // empty until it is rendered
  std::map<GBufferLayer, DeviceArray> gbuffer{};  // likewise, and on ranks other than 0

  // What the views share. Its jobs number the pixels of all views, and its settings are those of the lighting.
  Provenance provenance;

  // Stands in for the sums if the last render resumed a complete image that had none.
  std::optional<Image> finished;

  Double3 scene_origin{};  // of the scene that was last rendered

  // The caller has found that no view shows a culled back face, so its shards merge with those made without culling.
  bool culling_is_unseen = false;

  bool is_unlit = false;  // for the provenance

  // A resumed render samples as its checkpoint did.
  Sampling given_sampling = views.empty() ? Sampling{} : views.front().sampling;

  // A resumed render may lower the views' shading version. See shading_version.h.
  std::uint32_t given_shading_version = views.empty() ? 0 : views.front().shading_version;
  std::vector<bool> starts_in_solid = std::vector<bool>(views.size());
  std::array<std::map<std::string, std::string>, 2> shading_settings{};  // for a view's provenance, by that
};

}  // namespace warpath
