// The curves of a COLLADA <sampler>: step, linear, Bézier or Hermite from each key to the next. Times are in seconds.
#pragma once

#include <set>
#include <vector>

#include <warpath/scene.h>

#include "host/import/collada/elements.h"
#include "host/import/warnings.h"

namespace warpath::import::collada {

// Of one number. Before its first key and after its last, their values hold.
class Curve {
 public:
  // One for each number of the sampler's output. None, with a warning, if it has no key that can be used.
  static std::vector<Curve> read(Element sampler, const ElementsById& ids, const std::string& clip, Warnings& warnings);

  std::size_t size() const { return keys_.times.size(); }
  bool is_constant() const;
  double at(double time) const;

  // Adds times between which it is nearly linear.
  void list_times(std::set<double>& times) const;

 private:
  enum class Shape { linear, step, cubic };

  // The numbers of a key. Its two Bézier control points are relative to it.
  enum Field : std::size_t { value, in_time, in_value, out_time, out_value, shape, field_count };

  double field(std::size_t key, Field which) const { return keys_.values[field_count * key + which]; }
  Shape shape_after(std::size_t key) const { return static_cast<Shape>(static_cast<int>(field(key, shape))); }
  double step_time_after(std::size_t key) const;

  AnimationTrack keys_;
};

}  // namespace warpath::import::collada
