find_package(Boost 1.91 CONFIG REQUIRED COMPONENTS context)

warpath_add_tests(render warpath_report Boost::context)
target_sources(render_tests PRIVATE ../bvh/geometry.cpp)
target_compile_definitions(render_tests PRIVATE WARPATH_ASSETS="${PROJECT_SOURCE_DIR}/assets")
