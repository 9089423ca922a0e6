// The statements of MTL files, as written.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include <warpath/scene.h>

#include "host/import/load_context.h"

namespace warpath::import::obj {

struct MtlMap {
  std::string file;
  Texture texture;  // without its bitmap
  float bump_scale = 1;
  std::vector<std::string> ignored_options;
};

// Keywords are in lower case. A single number fills all three channels.
struct MtlMaterial {
  std::map<std::string, Float3> values;
  std::map<std::string, MtlMap> maps;
  std::vector<std::string> ignored_statements;
  std::filesystem::path folder;
  bool from_blender = false;
};

// By name, from the libraries that `model` names; or else from the one named like the model. A library that is not
// found gets a warning.
std::map<std::string, MtlMaterial> read_mtl_files(const std::filesystem::path& model,
                                                  const std::vector<std::string>& libraries, LoadContext& context);

}  // namespace warpath::import::obj
