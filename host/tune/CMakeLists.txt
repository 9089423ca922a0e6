warpath_add_library(warpath_tune warpath_render nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
target_sources(warpath_tune PRIVATE ${PROJECT_SOURCE_DIR}/megakernel/schedule/bench/trace_kernels.cu)
target_compile_definitions(warpath_tune PRIVATE XXH_INLINE_ALL)

# A sweep's time goes on its trials, so optimising its code would only slow the build.
file(GLOB sweep_sources CONFIGURE_DEPENDS *.cpp)
set_source_files_properties(${sweep_sources} PROPERTIES COMPILE_OPTIONS -O0)
