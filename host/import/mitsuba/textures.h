// Mitsuba's spectra and textures. Each element is converted once for each use, when it is first needed.
#pragma once

#include "host/import/description/pattern.h"
#include "host/import/description/spectra.h"
#include "host/import/mitsuba/document.h"

namespace warpath::import::mitsuba {

class Textures {
 public:
  Textures(const Document& document, Sources& sources) : document_(document), sources_(sources) {}

  // A parameter that may be a number, a colour, a spectrum or a texture.
  Pattern number(const Element& element, std::string_view key, const Pattern& fallback);
  Pattern color(const Element& element, std::string_view key, const Pattern& fallback);
  Pattern radiance(const Element& element, std::string_view key);

  // Of the first texture in the element, under any name. Nothing if it cannot be read.
  std::optional<Pattern> heights(const Element& element);

 private:
  enum class Use { number, color, radiance };

  Pattern value(const Element& element, std::string_view key, const Pattern& fallback, Use use);
  static Pattern of_spectrum(const Spectrum& spectrum, Use use);
  std::optional<Pattern> texture(const Element& element, Use use);
  std::optional<Pattern> convert(const Element& element, Use use);
  std::optional<Pattern> bitmap(const Element& element, Use use);

  const Document& document_;
  Sources& sources_;
  std::map<std::pair<const Element*, Use>, std::optional<Pattern>> converted_;
  std::uint64_t depth_ = 0;
};

}  // namespace warpath::import::mitsuba
