// Mitsuba's BSDFs. Each is converted once, when it is first used.
#pragma once

#include "host/import/description/appearance.h"
#include "host/import/mitsuba/textures.h"

namespace warpath::import::mitsuba {

class Bsdfs {
 public:
  Bsdfs(const Document& document, Textures& textures, Sources& sources)
      : document_(document), textures_(textures), sources_(sources) {}

  // A null BSDF has an opacity of 0.
  const Appearance& appearance(const Element& bsdf);

 private:
  Appearance convert(const Element& bsdf);
  Appearance adapter(const Element& bsdf);
  Appearance nested(const Element& bsdf);
  Appearance mix(const Element& bsdf);
  Alphas alphas(const Element& bsdf);
  Appearance conductor(const Element& bsdf);
  Appearance dielectric(const Element& bsdf);
  Appearance coated_diffuse(const Element& bsdf);
  Appearance principled(const Element& bsdf);
  Appearance phong_or_ward(const Element& bsdf);

  const Document& document_;
  Textures& textures_;
  Sources& sources_;
  std::map<const Element*, Appearance> converted_;
  std::uint64_t depth_ = 0;
};

}  // namespace warpath::import::mitsuba
