warpath_add_library(warpath_backend warpath_compile warpath_kernels nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
target_sources(warpath_backend PRIVATE develop_kernel.cu frame_kernel.cu gbuffer_kernel.cu motion/stages.cu pilot_kernels.cu)
