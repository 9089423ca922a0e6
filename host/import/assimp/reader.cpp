#include "host/import/assimp/reader.h"

#include "host/import/assimp/convert.h"
#include "host/import/assimp/import.h"
#include "host/import/assimp/precheck.h"
#include "host/system/files.h"

namespace warpath::import::assimp {

Scene read(const std::filesystem::path& file, Warnings& warnings) {
  precheck(map_file(file).view, lowercase_extension(file), warnings);
  const auto source = import_file(file, warnings);
  warnings.add_count("cameras ignored (they are read from glTF, FBX and DAE)", source->mNumCameras);
  warnings.add_count("lights ignored (they are read from glTF, FBX and DAE)", source->mNumLights);
  return convert_scene(*source, Hierarchy(*source), file.parent_path(), MaterialDialect::phong, warnings);
}

}  // namespace warpath::import::assimp
