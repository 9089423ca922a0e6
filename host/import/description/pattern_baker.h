// Turns patterns into a Material's factors and textures.
//
// An image times a constant stays as it is. A formula of images and checks with one UV transform is baked under that
// transform, at the size of the largest. Any other is baked over the unit square of the mesh's coordinates.
#pragma once

#include <map>

#include "host/import/description/pattern.h"
#include "host/import/textures/bake.h"

namespace warpath::import {

struct Baked {
  Float3 factor{1, 1, 1};
  std::optional<Texture> texture;
  std::optional<float> alpha_cutoff;  // if the opacity is a cut, and not a blend
};

// The texel of a decoded image at those column and row positions, which count from the first texel's centre.
Double3 read_image(const Bitmap& bitmap, const ImageLookup& lookup, double x, double y);

class PatternBaker {
 public:
  // New bitmaps are appended. Each result is made once.
  explicit PatternBaker(std::vector<Bitmap>& bitmaps) : bitmaps_(bitmaps) {}

  // An opacity that varies goes in the texture's alpha.
  Baked color(const Pattern& color, const Pattern& opacity = 1);

  Baked radiance(const Pattern& radiance);

  // Fills every channel.
  Baked number(const Pattern& number);

  // In green and blue, of the factor too.
  Baked roughness_and_metallic(const Pattern& roughness, const Pattern& metallic);

  // Such as normals, with each channel from 0 to 1.
  Baked vectors(const Pattern& encoded);

  // Replaces the values of a mesh attribute with the colours that they give. False, and nothing is changed, if the
  // colour also depends on the coordinates.
  bool apply_to_vertices(const Pattern& color, std::span<Float4> values);

  // A normal map for a surface whose v takes `stretch` times the length that its u takes. The factor, divided by the
  // length for one unit of u, is the normal scale.
  Baked normals_of_heights(const Pattern& heights, double stretch);

 private:
  enum class Use { color, radiance, number, roughness_and_metallic, vectors, heights };
  class Program;

  const Baked& once(Use use, const Pattern& first, const Pattern& second,
                    const std::function<Baked(const Program&)>& make);
  std::optional<Texture> add(const Program& program, Depth depth, const TexelRule& rule);
  std::optional<Texture> plain_image(const Pattern& pattern, bool is_srgb) const;
  bool uses_alpha(const ImageLookup& lookup);

  std::vector<Bitmap>& bitmaps_;
  std::map<std::tuple<Use, Pattern, Pattern>, Baked> made_;
  std::map<std::uint32_t, bool> has_alpha_;
  std::uint64_t texels_ = 0;
};

}  // namespace warpath::import
