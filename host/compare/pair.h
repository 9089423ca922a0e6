// The test and reference images of a comparison, and their error metrics.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include <warpath/compare.h>

#include "host/image/planes.h"

namespace warpath {

using OwnedPlanes = std::array<std::vector<float>, 3>;

inline ColourPlanes view_of(const OwnedPlanes& planes) { return {planes[0], planes[1], planes[2]}; }

// A view of the images that it was made from, which must outlive it.
struct ImagePair {
  std::uint32_t width = 0;
  std::uint32_t height = 0;
  ColourPlanes test;
  ColourPlanes reference;
  std::vector<double> weights;  // of the reference files in `reference`: by their samples if all are known, or equal
  OwnedPlanes average;          // holds `reference` if there are several files

  // These throw if the sizes differ.
  ImagePair(const Image& test_image, const Image& reference_image);
  ImagePair(const NamedImage& test_image, std::span<const NamedImage> references);
  ImagePair(const ImagePair&) = delete;
  ImagePair& operator=(const ImagePair&) = delete;

  std::size_t pixels() const { return std::size_t{width} * height; }
};

// Computes every metric except FLIP. The result does not depend on the number of threads.
Metrics measure(const ImagePair& pair);

}  // namespace warpath
