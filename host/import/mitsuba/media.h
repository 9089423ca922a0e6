// Mitsuba's media, volumes and phase functions. Each medium is converted once, when it is first used.
#pragma once

#include "host/import/description/media.h"
#include "host/import/mitsuba/textures.h"

namespace warpath::import::mitsuba {

class Media {
 public:
  Media(const Document& document, Textures& textures, MediumList& list, Sources& sources)
      : document_(document), textures_(textures), list_(list), sources_(sources) {}

  // Nothing if `medium` is null or is left out.
  std::optional<std::uint32_t> index_of(const Element* medium);

 private:
  // A value, times a grid if it has one.
  struct Volume {
    Double3 factor{1, 1, 1};
    std::optional<VoxelGrid> grid;
    Transform box;
  };

  Double3 constant(const Element& element, const char* key, double fallback);
  Volume volume(const Element& medium, const char* key, double fallback);
  Volume grid_volume(const Element& element);
  float anisotropy(const Element& medium);
  Medium convert(const Element& element);

  const Document& document_;
  Textures& textures_;
  MediumList& list_;
  Sources& sources_;
  std::map<const Element*, std::uint32_t> indices_;
};

}  // namespace warpath::import::mitsuba
