# As of drivers from 535, and of earlier ones.
add_library(fake_nvml MODULE fake_nvml/library.cpp)
add_library(fake_old_nvml MODULE fake_nvml/library.cpp)
target_compile_definitions(fake_nvml PRIVATE REASONS=nvmlDeviceGetCurrentClocksEventReasons)
target_compile_definitions(fake_old_nvml PRIVATE REASONS=nvmlDeviceGetCurrentClocksThrottleReasons)

warpath_add_tests(tune warpath_report)
add_dependencies(tune_tests fake_nvml fake_old_nvml)
target_compile_definitions(tune_tests PRIVATE
  WARPATH_FAKE_NVML="$<TARGET_FILE:fake_nvml>" WARPATH_FAKE_OLD_NVML="$<TARGET_FILE:fake_old_nvml>")
