find_package(Boost 1.91 CONFIG REQUIRED COMPONENTS context)

warpath_add_tests(render warpath_report Boost::context)
target_sources(render_tests PRIVATE ../bvh/geometry.cpp)
target_compile_definitions(render_tests PRIVATE WARPATH_ASSETS="${PROJECT_SOURCE_DIR}/assets")

# ThreadSanitizer cannot follow the emulator's fibers, which all run on one thread.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=thread")
  set_source_files_properties(bench_test.cpp emulator.cpp emulator_test.cpp path_set_test.cpp
    PROPERTIES COMPILE_OPTIONS -fno-sanitize=thread)
endif()
