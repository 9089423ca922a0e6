# Enables CUDA, and chooses the GPUs to compile for: those of CMAKE_CUDA_ARCHITECTURES, else the local one, else all.
if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES OFF)
endif()
enable_language(CUDA)

if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
  # Machine code for sm_80 and sm_90, and PTX that the driver compiles for any other GPU. All come from the same PTX.
  set(supported "^(75|[89][0-9]|1[0-9][0-9])")
  set(every_gpu "--generate-code=arch=compute_75,code=[sm_80,sm_90,compute_75]")
  if(WARPATH_KERNELS STREQUAL one AND NOT WARPATH_PORTABLE)  # the shortest build
    set(every_gpu "--generate-code=arch=compute_75,code=compute_75")
  endif()
else()
  # A driver that is older than the compiler cannot read its PTX, so each generation gets machine code.
  set(supported "^([6-9][0-9]|1[0-9][0-9])")
  set(every_gpu "--generate-code=arch=compute_60,code=sm_60")
  string(APPEND every_gpu " --generate-code=arch=compute_70,code=[sm_70,sm_80,sm_90,compute_70]")
  string(APPEND CMAKE_CUDA_FLAGS " -Wno-deprecated-gpu-targets --pre-include \"${CMAKE_CURRENT_LIST_DIR}/before_sm_70.h\"")
endif()

if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT WARPATH_PORTABLE AND CMAKE_CUDA_ARCHITECTURES_NATIVE MATCHES "${supported}")
  set(CMAKE_CUDA_ARCHITECTURES ${CMAKE_CUDA_ARCHITECTURES_NATIVE})
endif()
if(NOT CMAKE_CUDA_ARCHITECTURES)
  string(APPEND CMAKE_CUDA_FLAGS " ${every_gpu}")
endif()
set(WARPATH_ARCHITECTURES "${CMAKE_CUDA_ARCHITECTURES}" CACHE INTERNAL "For ./run package: OFF stands for every GPU")
