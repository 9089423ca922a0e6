cmake_minimum_required(VERSION 3.28)
project(warpath VERSION 0.1.0 LANGUAGES CXX)

# For the local GPU if there is one. Else machine code for sm_90, and PTX that the driver compiles for any GPU from
# sm_75 up; both come from one pass of the compiler.
option(WARPATH_PORTABLE "Build for every supported GPU, also on a machine that has one" OFF)
set(architectures ${CMAKE_CUDA_ARCHITECTURES})
enable_language(CUDA)
if(NOT architectures AND NOT WARPATH_PORTABLE AND CMAKE_CUDA_ARCHITECTURES_NATIVE MATCHES "^(75|[89][0-9]|1[0-9][0-9])")
  set(architectures ${CMAKE_CUDA_ARCHITECTURES_NATIVE})
elseif(NOT architectures)
  set(architectures OFF)
endif()
set(CMAKE_CUDA_ARCHITECTURES ${architectures} CACHE STRING "The GPUs to compile for; OFF for all that are supported" FORCE)
if(NOT CMAKE_CUDA_ARCHITECTURES)
  string(APPEND CMAKE_CUDA_FLAGS " --generate-code=arch=compute_75,code=[sm_90,compute_75]")
endif()

set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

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

foreach(folder bvh megakernel host/system host/image host/import host/compile host/backend host/render host/tune host/bench host/export host/cli)
  add_subdirectory(${folder})
endforeach()

# Most of a clean build is spent reading the same headers, so the larger targets precompile them.
function(warpath_precompile name)
  target_precompile_headers(${name} PRIVATE
    <algorithm> <cmath> <filesystem> <functional> <map> <memory> <optional> <set> <span> <variant> <vector> <fmt/format.h> ${ARGN})
endfunction()

foreach(library bvh image import compile render)
  warpath_precompile(warpath_${library} <tbb/parallel_for.h>)
endforeach()
foreach(library codecs backend export tune)
  warpath_precompile(warpath_${library})
endforeach()
warpath_precompile(warpath_cli <CLI/CLI.hpp> <nlohmann/json.hpp>)

option(WARPATH_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
if(WARPATH_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()

# What `./run package` puts in its archive: the program, the tests that use a GPU, and every library but the system's.
if(WARPATH_TESTS)
  set_target_properties(warpath_cli render_tests PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
  install(TARGETS warpath_cli render_tests RUNTIME_DEPENDENCY_SET libraries DESTINATION bin COMPONENT package EXCLUDE_FROM_ALL)
  install(CODE "cmake_policy(VERSION 3.28...4.4)" COMPONENT package EXCLUDE_FROM_ALL)
  install(RUNTIME_DEPENDENCY_SET libraries DESTINATION lib COMPONENT package EXCLUDE_FROM_ALL
    PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread)\\.so")
  install(DIRECTORY assets DESTINATION . COMPONENT package EXCLUDE_FROM_ALL)
  install(FILES README.md DESTINATION . COMPONENT package EXCLUDE_FROM_ALL)
endif()
