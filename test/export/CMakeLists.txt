find_package(Boost 1.81 CONFIG REQUIRED)

warpath_add_tests(export warpath_export Boost::headers)
