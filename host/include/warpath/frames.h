// All the views of a film as arrays in the rendering device's memory, for programs that go on computing there.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <warpath/image.h>

namespace warpath {

enum class ElementType { float32, int32, uint8 };

// A dense row-major array. Its values are complete, so any stream may read them at once.
//
// Copies share the memory, which no later render writes to, and which outlives the Film and the Context. Any thread may
// drop the last copy, even while kernels that use it are still queued: it is reused only once all the work that the
// process had queued on that GPU by then, on any stream, has finished.
struct DeviceArray {
  std::shared_ptr<void> data;  // aligned to 256 bytes, unless it is the caller's own
  std::optional<int> gpu;      // CUDA's index; absent for the host's memory
  ElementType type = ElementType::float32;
  std::vector<std::int64_t> shape;

  std::uint64_t bytes() const;

  // `target` has room for bytes().
  void copy_to_host(void* target) const;
};

// With B views of W x H pixels, in rows from the top:
//
//   "radiance"                                              [B,H,W,4] float32   linear and premultiplied
//   "rgba"                                                  [B,H,W,4] uint8     sRGB with straight alpha
//   "depth", "distance", "roughness", "metallic"            [B,H,W]   float32
//   "uv", "flow", "flow_backward"                           [B,H,W,2] float32
//   "position", "albedo", "normal" and the other normals    [B,H,W,3] float32
//   "instance", "material", "triangle"                      [B,H,W]   int32
//
// Alpha is 1 on a film that has no Layer::alpha.
using Frames = std::map<std::string, DeviceArray>;

struct FrameRequest {
  bool radiance = true;
  bool rgba = true;
  bool gbuffer = true;  // the layers of Settings::gbuffer, each under its name_of()

  // Of "rgba". Without an exposure, each view is copied to the host to choose its own, which is slow.
  Display display{.exposure = 0, .tone_map = ToneMap::linear};

  // Arrays to fill in place of new ones, by name. Each must have the right device, type and shape, and be aligned to
  // its elements. For memory of your own, give `data` a deleter that does nothing.
  Frames into;

  // A cudaStream_t; null is CUDA's default stream. `into` is written after the work that is now queued on it.
  void* stream = nullptr;
};

}  // namespace warpath
