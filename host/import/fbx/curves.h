// The animation curves of an FBX file, and its takes, which blend layers of them. Times are in seconds.
#pragma once

#include <optional>
#include <set>

#include "host/import/fbx/document.h"
#include "host/import/warnings.h"

namespace warpath::import::fbx {

// Before its first key and after its last, their values hold.
class Curve {
 public:
  // Absent, with a warning, if it has no key that can be used. `start` becomes time 0.
  static std::optional<Curve> read(const Object& curve, double start, double ticks_per_second, const std::string& clip,
                                   Warnings& warnings);

  double at(double time) const;

  // Adds its keys' times, and an instant beside each step.
  void list_times(std::set<double>& times) const;

 private:
  // From a key to the next. A tangent's weight is its length as a share of the segment's time.
  struct Segment {
    std::uint32_t flags;
    std::array<double, 2> slopes{0, 0};
    std::array<double, 2> weights{1.0 / 3, 1.0 / 3};
  };

  static std::vector<Segment> read_segments(const Object& curve);

  double value_of(std::size_t key) const { return keys_.values[2 * key]; }
  const Segment& segment_of(std::size_t key) const;

  AnimationTrack keys_;  // each has its value and an index in `segments_`
  std::vector<Segment> segments_;
};

// One for each of Document::takes().
std::vector<AnimationClip> list_clips(const Document& document);

// Its time 0 is its start. Of all properties, it changes only models' transforms and blend shapes' weights.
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
    double weight = 1;
    bool adds = false;  // to the layers below, which it otherwise replaces
  };

  AnimationClip clip_;
  std::map<std::pair<const Object*, std::string_view>, std::vector<Layer>> layers_;
  std::vector<double> times_;
};

}  // namespace warpath::import::fbx
