// The animation curves of an FBX file, and its takes, which blend layers of them. Times are in seconds.
#pragma once

#include <optional>
#include <set>

#include "host/import/common/curves.h"
#include "host/import/fbx/document.h"
#include "host/import/warnings.h"

namespace warpath::import::fbx {

// Before its first key and after its last, their values hold, unless it extrapolates.
class Curve {
 public:
  // Absent, with a warning, if it has no key that can be used. `start` becomes time 0.
  static std::optional<Curve> read(const Object& curve, double start, double ticks_per_second, const std::string& clip,
                                   Warnings& warnings);

  double at(double time) const;

  // Adds its keys' times, with their repeats between 0 and `duration`, and an instant beside each step.
  void list_times(double duration, std::set<double>& times) const;

 private:
  // From a key to the next. In the file, the slopes of an automatic tangent hold its bias, or its tension and
  // continuity.
  struct Segment {
    std::uint32_t flags;
    std::array<double, 2> slopes{0, 0};
    TangentWeights weights = even_weights;
    double tcb_bias = 0;
  };

  // What the curve does beyond one of its ends. The values are the file's letters.
  struct Extrapolation {
    enum class Mode : char { hold = 'C', slope = 'K', repeat = 'R', mirror = 'M', accumulate = 'A' };

    bool repeats() const {
      return count > 0 && (mode == Mode::repeat || mode == Mode::mirror || mode == Mode::accumulate);
    }

    Mode mode = Mode::hold;
    double count = 0;  // of repeats; it may be infinite
  };

  static std::vector<Segment> read_segments(const Object& curve);
  static Extrapolation read_extrapolation(const Object& curve, std::string_view name);

  void compute_slopes();
  double interpolate(double time) const;
  double slope_at_end(bool is_last) const;

  double value_of(std::size_t key) const { return keys_.values[2 * key]; }

  AnimationTrack keys_;            // each has its value, and the index of its segment in the file
  std::vector<Segment> segments_;  // one for each key
  Extrapolation before_, after_;
};

// One for each of Document::takes().
std::vector<AnimationClip> list_clips(const Document& document);

// Its time 0 is its start. Of all properties, it changes only models' transforms and the weights of blend shapes and of
// layers.
class Take {
 public:
  static constexpr std::string_view translation = "Lcl Translation";
  static constexpr std::string_view rotation = "Lcl Rotation";
  static constexpr std::string_view scaling = "Lcl Scaling";
  static constexpr std::string_view percent = "DeformPercent";

  Take(const Document& document, std::size_t index, Warnings& warnings);

  const AnimationClip& clip() const { return clip_; }

  // Between these, every curve is nearly linear.
  const std::vector<double>& times() const { return times_; }

  bool changes(const Object& object, std::string_view property) const { return layers_.contains({&object, property}); }

  // `rest` is the property's value without the take. A number is the first of the three.
  Double3 value(const Object& object, std::string_view property, Double3 rest, double time) const;

 private:
  // What one layer does to one property.
  struct Layer {
    std::array<std::optional<Curve>, 3> curves;
    std::array<std::optional<double>, 3> constants;  // for a component with no curve
    const Object* source = nullptr;                  // the layer, which has a weight; null for the base layer
    double weight = 100;                             // a percentage, unless it has keys
    bool adds = false;                               // to the layers below, which it otherwise replaces

    // Rotations as quaternions and scales as factors. Otherwise it blends each number as it does a translation's.
    bool composes = false;
  };

  static constexpr std::string_view layer_weight = "Weight";

  double weight_of(const Layer& layer, double time) const;

  AnimationClip clip_;
  std::map<std::pair<const Object*, std::string_view>, std::vector<Layer>> layers_;
  std::vector<double> times_;
};

}  // namespace warpath::import::fbx
