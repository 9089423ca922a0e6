find_package(Catch2 3 REQUIRED)
include(Catch)

add_subdirectory(support)

# One Catch2 program, build/test/NAME_tests, of all the sources in the current folder.
function(warpath_add_tests name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_tests ${sources})
  set_target_properties(${name}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test)
  target_link_libraries(${name}_tests PRIVATE warpath_test_support Catch2::Catch2WithMain ${ARGN})
  catch_discover_tests(${name}_tests TEST_PREFIX "${name}: " DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 600)
endfunction()

foreach(folder bvh image import shade render tune export cli project)
  add_subdirectory(${folder})
endforeach()
