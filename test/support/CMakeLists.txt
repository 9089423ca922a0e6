find_package(Boost 1.91 CONFIG REQUIRED)
warpath_add_library(warpath_test_support warpath_system)
target_link_libraries(warpath_test_support PRIVATE Boost::headers)
