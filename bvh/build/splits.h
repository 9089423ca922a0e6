// Finding the cheapest way to partition a node's fragments, by the surface-area heuristic over bins.
//
// Wald, "On fast Construction of SAH-based Bounding Volume Hierarchies" (2007).
// Stich, Friedrich and Dietrich, "Spatial Splits in Bounding Volume Hierarchies" (2009).
#pragma once

#include "bvh/build/fragments.h"

namespace warpath::bvh {

struct Side {
  Box box;
  std::uint32_t count = 0;

  float cost() const { return count == 0 ? 0 : box.half_area() * static_cast<float>(count); }

  void merge(const Side& other) {
    box.grow(other.box);
    count += other.count;
  }
};

struct Split {
  float cost = infinity;  // of both sides
  int axis = 0;
  Side left, right;

  bool found() const { return cost < infinity; }
};

// Equal intervals on each axis of a box.
struct BinGrid {
  Vec3 origin{};
  Vec3 scale{};
  int bins = 1;

  static BinGrid over(const Box& box, int bins);

  int bin(float coordinate, int axis) const {
    return static_cast<int>(clamp((coordinate - origin[axis]) * scale[axis], 0.0F, static_cast<float>(bins - 1)));
  }
};

// Each fragment goes whole to the side of its centre.
struct ObjectSplit : Split {
  BinGrid grid;
  int first_right_bin = 0;

  bool goes_left(const Fragment& fragment) const {
    return grid.bin(fragment.box.center()[axis], axis) < first_right_bin;
  }
};

// Fragments that cross the plane count on both sides.
struct SpatialSplit : Split {
  float position = 0;
};

// `centers` bounds the centres of the fragments. There is no split if they coincide. With `fine`, large nodes get more
// bins, which pays only in a tree that also has spatial splits.
ObjectSplit find_object_split(std::span<const Fragment> fragments, const Box& centers, bool fine);

// Among the planes that at most `budget` fragments cross.
SpatialSplit find_spatial_split(std::span<const Fragment> fragments, const Box& box, std::size_t budget,
                                const Clipper& clip);

struct Halves {
  std::vector<Fragment> left, right;
};

// Cuts at most `budget` fragments, and leaves whole those that cost less uncut ("unsplitting"). A half may be empty.
Halves apply(const SpatialSplit& split, std::span<const Fragment> fragments, std::size_t budget, const Clipper& clip);

}  // namespace warpath::bvh
