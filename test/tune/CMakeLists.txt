add_library(fake_nvml MODULE fake_nvml/library.cpp)

warpath_add_tests(tune warpath_report)
add_dependencies(tune_tests fake_nvml)
target_compile_definitions(tune_tests PRIVATE WARPATH_FAKE_NVML="$<TARGET_FILE:fake_nvml>")
target_compile_options(tune_tests PRIVATE -O0)
