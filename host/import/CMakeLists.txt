# Assimp 5 aborts on some valid PLY files and merges vertices that differ.
find_package(assimp 6.0 REQUIRED)
find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS url)
find_package(draco REQUIRED)
find_package(meshoptimizer 1.0 REQUIRED)

warpath_add_library(warpath_import warpath_scene)
target_link_libraries(warpath_import PRIVATE
  assimp::assimp Boost::url draco::draco meshoptimizer::meshoptimizer nlohmann_json::nlohmann_json)
