// Reading one asset in a process of its own, under a timeout and a memory cap.
#pragma once

#include "host/dataset/assets.h"

namespace warpath::dataset {

class Channel;

// `bounds`, `normalization` and `mesh` are in the data set's world.
struct ParsedAsset {
  std::string error;  // if it is set, nothing else is
  Scene scene;        // normalised, without cameras
  BoundingBox bounds;
  Normalization normalization;
  std::string sha256, hash;  // as in AssetResult
  std::string mesh;          // the bytes of mesh.ply, if it is wanted
};

// Whatever goes wrong with the asset becomes the result's error. Throws if no process can be started.
ParsedAsset parse_in_worker(const Asset& asset, const DatasetRequest& request, int threads);

// The worker's side.
void serve_parser(Channel& channel);

}  // namespace warpath::dataset
