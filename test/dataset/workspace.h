// A folder with small models under models/, and a data set under out/.
#pragma once

#include <nlohmann/json.hpp>

#include <warpath/dataset.h>

#include "test/cli/program.h"

namespace warpath::test {

using Json = nlohmann::json;
using Files = std::map<std::string, std::string>;

// An OBJ of the box from (1, 2, 3) to (1 + length, 3, 3.5).
std::string box(double length = 2);

class Workspace : public ScratchFolder {
 public:
  std::filesystem::path add(const std::string& name, std::string_view contents = box()) const;

  // With a material that is given as lines of an MTL file.
  void add_with_material(const std::string& stem, const std::string& material) const;

  // Of models/, with two tiny views.
  DatasetRequest request(const std::string& output = "out") const;

  // The same from the command line.
  static Words command(const std::string& output = "out");

  // By the asset's path under models/. Requires one line for each.
  std::map<std::string, Json> manifest(const std::string& output = "out") const;

  std::filesystem::path folder_of(const std::string& asset, const std::string& output = "out") const;
  Json transforms_of(const std::string& asset, const std::string& output = "out") const;

  // All but its record, which holds times.
  Files files_of(const std::string& asset, const std::string& output = "out") const;
};

// Boxes of different lengths, named 00.obj and so on.
void add_boxes(const Workspace& space, int count);

// Requires the asset to have failed.
std::string error_of(const Workspace& space, const std::string& asset);

std::size_t count_entries(const std::filesystem::path& folder);

}  // namespace warpath::test
