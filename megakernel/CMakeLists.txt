find_package(CUDAToolkit 13 REQUIRED)

# Each line of the list of variants becomes a source file of its own, so that they compile side by side.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS launch/variants.h)
file(READ launch/variants.h list)
string(REGEX MATCHALL "VARIANT\\([a-z]+, [A-Za-z]+, Node[0-9], [0-9]+\\)" variants "${list}")
foreach(variant IN LISTS variants)
  string(REGEX MATCH "\\((.+), (.+), (.+), (.+)\\)" _ "${variant}")
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${CMAKE_MATCH_1}_${CMAKE_MATCH_2}_${CMAKE_MATCH_3}_${CMAKE_MATCH_4}.cu)
  set(arguments "KernelTraits<feature::${CMAKE_MATCH_1}, ${CMAKE_MATCH_2}, bvh::${CMAKE_MATCH_3}>, ${CMAKE_MATCH_4}")
  file(CONFIGURE OUTPUT ${source} CONTENT [[
#include "megakernel/launch/persistent_kernel.cuh"
namespace warpath { template const void* kernel_address<${arguments}>(); }
]])
  list(APPEND sources ${source})
endforeach()

add_library(warpath_kernels STATIC launch/noise_kernel.cu launch/variants.cpp ${sources})
target_link_libraries(warpath_kernels PUBLIC warpath_options CUDA::cudart_static)
