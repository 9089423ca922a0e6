# The libFuzzer program: a project of its own, since it needs Clang and only the readers' sources. test/fuzz/run builds it.
cmake_minimum_required(VERSION 3.28)
project(warpath_fuzz LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
foreach(package assimp draco fmt GIF libjpeg-turbo libzip meshoptimizer nlohmann_json OpenEXR PNG pugixml simdutf TBB TIFF utf8proc WebP ZLIB)
  find_package(${package} REQUIRED)
endforeach()
find_package(Boost CONFIG REQUIRED COMPONENTS url)

cmake_path(SET root NORMALIZE ${PROJECT_SOURCE_DIR}/../../..)
file(GLOB_RECURSE readers CONFIGURE_DEPENDS ${root}/host/import/*.cpp ${root}/host/image/exr/*.cpp)
file(GLOB_RECURSE codecs CONFIGURE_DEPENDS ${root}/host/image/codecs/*.cpp)
file(GLOB support CONFIGURE_DEPENDS
  ${root}/host/backend/tuning/*.cpp ${root}/host/image/*.cpp ${root}/host/scene/*.cpp ${root}/host/system/*.cpp
  ${root}/host/scene/animation/*.cpp ${root}/host/scene/cameras/calibration.cpp)
add_executable(fuzz main.cpp ../allocation_cap.cpp ../mutate.cpp ../targets.cpp ${readers} ${codecs} ${support})

set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_include_directories(fuzz PRIVATE ${root} ${root}/host/include)
target_compile_definitions(fuzz PRIVATE XXH_INLINE_ALL _GLIBCXX_ASSERTIONS)
target_compile_options(fuzz PRIVATE ${sanitizers} -O1 -gline-tables-only -march=x86-64-v3 -ffp-contract=off)
# allocation_cap.cpp takes the place of the sanitizer's operator new.
target_link_options(fuzz PRIVATE ${sanitizers} -fno-sanitize-link-c++-runtime)
target_link_libraries(fuzz PRIVATE assimp::assimp Boost::url draco::draco fmt::fmt libjpeg-turbo::turbojpeg libzip::zip
  meshoptimizer::meshoptimizer nlohmann_json::nlohmann_json OpenEXR::OpenEXR PNG::PNG pugixml::pugixml
  GIF::GIF simdutf::simdutf TBB::tbb TIFF::TIFF utf8proc::utf8proc WebP::webpdecoder ZLIB::ZLIB)

# The sources are grouped as in the main build, with the same exceptions.
set_source_files_properties(${codecs} ${root}/host/import/description/pattern.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
include(${root}/cmake/parts.cmake)
include(${root}/cmake/unity.cmake)
