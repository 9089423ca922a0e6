# Assimp 5 aborts on some valid files and merges vertices that differ.
find_package(assimp 6.0 REQUIRED)
find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS url)
find_package(draco REQUIRED)
find_package(libzip REQUIRED)
find_package(meshoptimizer 1.0 REQUIRED)
# Assimp exports its own copy of pugixml 1.15, and a program gets one definition of each symbol, so the two must match.
find_package(pugixml 1.15 EXACT REQUIRED)
find_package(simdutf REQUIRED)
find_package(utf8proc REQUIRED)
find_package(ZLIB REQUIRED)

warpath_add_library(warpath_import warpath_scene)
target_link_libraries(warpath_import PRIVATE assimp::assimp Boost::url draco::draco libzip::zip
  meshoptimizer::meshoptimizer nlohmann_json::nlohmann_json pugixml::pugixml simdutf::simdutf utf8proc::utf8proc
  ZLIB::ZLIB)

# Its operators would hide those of Double3 from the sources after it.
set_source_files_properties(description/pattern.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
