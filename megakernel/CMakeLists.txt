find_package(CUDAToolkit 12.8 REQUIRED)

# Each line of the list of variants becomes a source file of its own, so that they compile side by side.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS launch/variant_list.h)
file(STRINGS launch/variant_list.h lines REGEX "^  VARIANT")
string(REGEX MATCHALL "\\([^)]+\\)" variants "${lines}")
if(WARPATH_KERNELS STREQUAL untuned)
  list(FILTER variants INCLUDE REGEX "^.(exchange|persistent), .+, Node4")
elseif(WARPATH_KERNELS STREQUAL one)
  list(FILTER variants INCLUDE REGEX "^.persistent, everything, FastMath, Node4")
elseif(NOT WARPATH_KERNELS STREQUAL all)
  message(FATAL_ERROR "WARPATH_KERNELS is \"${WARPATH_KERNELS}\"; choose from all, untuned and one")
endif()
list(JOIN variants " VARIANT" list)
file(CONFIGURE OUTPUT compiled_variants.h CONTENT "#define WARPATH_COMPILED_VARIANTS(VARIANT) VARIANT${list}\n")

foreach(variant IN LISTS variants)
  string(REGEX REPLACE "\\((.+), (.+), (.+), (.+), (.+), (.+)\\)" "\\1_\\2_\\3_\\4_\\5_\\6.cu" name "${variant}")
  string(REGEX REPLACE "\\((.+), (.+), (.+), (.+), (.+), (.+)\\)"
    "Scheduler::\\1, feature::\\2, \\3, bvh::\\4, \\5, StackIn::\\6" arguments "${variant}")
  set(grid_sync "")
  if(name MATCHES ^cooperative)
    set(grid_sync [[#include "megakernel/warp/cuda_grid_sync.cuh"]])
  endif()
  file(CONFIGURE OUTPUT ${name} CONTENT [[
${grid_sync}
#include "megakernel/launch/kernels.cuh"
namespace warpath { template CompiledKernels compiled_kernels<${arguments}>(); }
]])
  list(APPEND sources ${CMAKE_CURRENT_BINARY_DIR}/${name})
endforeach()

# The device code's text, which NVRTC compiles at run time.
file(GLOB_RECURSE device_headers CONFIGURE_DEPENDS *.h *.cuh
  ${PROJECT_SOURCE_DIR}/bvh/math/*.h ${PROJECT_SOURCE_DIR}/bvh/layout/*.h ${PROJECT_SOURCE_DIR}/bvh/trace/*.h)
list(APPEND device_headers ${PROJECT_SOURCE_DIR}/host/include/warpath/scheduler.h)
set(embed ${CMAKE_CURRENT_SOURCE_DIR}/launch/embed_sources.cmake)
add_custom_command(OUTPUT device_sources.cpp DEPENDS ${device_headers} ${embed} VERBATIM
  COMMAND ${CMAKE_COMMAND} "-Dfiles=${device_headers}" -Droot=${PROJECT_SOURCE_DIR} -P ${embed})

add_library(warpath_kernels STATIC launch/film_kernel.cu launch/variants.cpp device_sources.cpp ${sources})
target_link_libraries(warpath_kernels PUBLIC warpath_options CUDA::cudart_static)
set_source_files_properties(launch/variants.cpp PROPERTIES INCLUDE_DIRECTORIES ${PROJECT_BINARY_DIR})
