// pbrt's media. Each is converted once, when it is first used.
#pragma once

#include "host/import/description/media.h"
#include "host/import/pbrt/statements.h"

namespace warpath::import::pbrt {

// pbrt's film sums over the CIE curves without dividing by this, their integral. Lights make up for that, but
// temperatures and RGB grids do not.
inline constexpr double film_gain = 106.857;

class Media {
 public:
  // Emission is multiplied by `exposure`.
  Media(const Statements& statements, double exposure, MediumList& list, Sources& sources)
      : statements_(statements), exposure_(exposure), list_(list), sources_(sources) {}

  // Its index. Nothing for the empty name, for a medium that is left out, and if the integrator traces no media.
  std::optional<std::uint32_t> named(const Reference& reference);

 private:
  const Statements& statements_;
  double exposure_;
  MediumList& list_;
  Sources& sources_;
  std::map<std::string, std::optional<std::uint32_t>> indices_;
};

}  // namespace warpath::import::pbrt
