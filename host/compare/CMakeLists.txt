find_package(Boost 1.91 CONFIG REQUIRED)

warpath_add_library(warpath_compare warpath_image)
target_link_libraries(warpath_compare PRIVATE Boost::headers)
# To vectorise its filters.
set_source_files_properties(flip.cpp PROPERTIES COMPILE_OPTIONS -O3)
