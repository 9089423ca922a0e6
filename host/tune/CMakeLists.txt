warpath_add_library(warpath_tune warpath_render nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})

# A sweep's time goes on its trials, so optimising this code would only slow the build.
target_compile_options(warpath_tune PRIVATE -O0)
