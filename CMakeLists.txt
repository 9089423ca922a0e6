cmake_minimum_required(VERSION 3.24...3.28)

option(WARPATH_OWN_ENVIRONMENT "Inside another project, build with compilers and libraries that ./run installs" ON)
if(WARPATH_OWN_ENVIRONMENT AND NOT CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  include(${CMAKE_CURRENT_LIST_DIR}/cmake/embed.cmake)
  return()
endif()

cmake_minimum_required(VERSION 3.28)
project(warpath VERSION 0.2.0 LANGUAGES CXX)

option(WARPATH_LIBRARY "Build libwarpath.so, for other programs" ON)
option(WARPATH_PORTABLE "Build for every supported GPU, also on a machine that has one" OFF)
option(WARPATH_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(WARPATH_UNITY_BUILD "Compile neighbouring sources together, which makes a clean build much shorter" ON)
set(WARPATH_KERNELS all CACHE STRING "The GPU kernels to compile: all, untuned or one")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(cmake/gpus.cmake)

set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

# A later package would set this, and so change every flag, and rebuild all, the second time that CMake is run.
set(THREADS_PREFER_PTHREAD_FLAG ON)

find_package(fmt 12 REQUIRED)
find_package(nlohmann_json 3.12 REQUIRED)
find_package(TBB REQUIRED)

# What every target is compiled with. Results repeat to the bit only if the compiler fuses nothing by itself: each
# fused multiply-add is written out, and x86-64-v3 has the instruction for it.
add_library(warpath_options INTERFACE)
target_include_directories(warpath_options INTERFACE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/host/include)
target_compile_options(warpath_options INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-march=x86-64-v3;-ffp-contract=off;-fno-math-errno>"
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow;-Wno-missing-field-initializers;-Wno-unknown-pragmas>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-fmad=false;-lineinfo;--expt-relaxed-constexpr>")

# A static library of all the sources in the current folder and below it.
function(warpath_add_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC warpath_options fmt::fmt TBB::tbb ${ARGN})
endfunction()

add_subdirectory(bvh)
add_subdirectory(megakernel)
foreach(folder system image compare scene import compile backend distribute render export tune report dataset viewer cli)
  add_subdirectory(host/${folder})
endforeach()

include(cmake/parts.cmake)
if(WARPATH_LIBRARY)
  include(cmake/library.cmake)
endif()
if(WARPATH_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
include(cmake/install.cmake)
if(WARPATH_UNITY_BUILD)
  include(cmake/unity.cmake)
endif()
