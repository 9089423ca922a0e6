file(GLOB_RECURSE product CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/bvh/* ${PROJECT_SOURCE_DIR}/megakernel/* ${PROJECT_SOURCE_DIR}/host/*)
add_custom_command(OUTPUT build_name.cpp DEPENDS ${product} VERBATIM
  COMMAND ${CMAKE_COMMAND} "-Dfiles=${product}" -Dversion=${PROJECT_VERSION} -P ${CMAKE_CURRENT_SOURCE_DIR}/build_name.cmake)

warpath_add_library(warpath_system)
find_package(Boost 1.81 CONFIG REQUIRED)
target_link_libraries(warpath_system PRIVATE Boost::headers)

# A library of its own, since it changes with every edit of the source.
add_library(warpath_build_name STATIC build_name.cpp)
