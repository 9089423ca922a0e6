find_package(Python3 3.12 COMPONENTS Interpreter)
if(Python3_FOUND)
  foreach(suite StoredFiles CommandLine)
    add_test(NAME "release: ${suite}"
             COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/compatibility_test.py $<TARGET_FILE:warpath_cli> ${suite})
  endforeach()
endif()

# It links the shared library alone, as a user's program does.
if(WARPATH_LIBRARY)
  add_executable(release_interface_test interface_test.cpp)
  set_target_properties(release_interface_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test)
  target_link_libraries(release_interface_test PRIVATE warpath_library)
  target_compile_options(release_interface_test PRIVATE -O0)
  # The linker would look for the library's own dependencies under its sysroot.
  target_link_options(release_interface_test PRIVATE LINKER:--allow-shlib-undefined)
  target_compile_definitions(release_interface_test PRIVATE WARPATH_RELEASE="${CMAKE_CURRENT_SOURCE_DIR}")
  add_test(NAME "release: Interface" COMMAND release_interface_test)
  set_tests_properties("release: Interface" PROPERTIES ENVIRONMENT CUDA_VISIBLE_DEVICES=)
endif()
