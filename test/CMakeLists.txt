find_package(Catch2 3 REQUIRED)
include(Catch)

add_subdirectory(support)

# One Catch2 program, build/test/NAME_tests, of all the sources in the current folder but those in `support`.
function(warpath_add_tests name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  list(REMOVE_ITEM sources ${support})
  add_executable(${name}_tests ${sources})
  set_target_properties(${name}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test)
  target_link_libraries(${name}_tests PRIVATE warpath_test_support Catch2::Catch2WithMain ${ARGN})
  # Only these suites spend their time in code of their own; the rest take longer to optimise than to run.
  if(NOT name MATCHES "^(bvh|shade|render)$")
    target_compile_options(${name}_tests PRIVATE -O0)
  endif()
  catch_discover_tests(${name}_tests TEST_PREFIX "${name}: " DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 600)
endfunction()

foreach(folder bvh image import shade render tune export cli dataset viewer benchmark release project python)
  add_subdirectory(${folder})
endforeach()
