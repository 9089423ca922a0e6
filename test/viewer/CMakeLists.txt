find_package(Python3 3.12 COMPONENTS Interpreter)
if(Python3_FOUND)
  foreach(suite Server Page)
    add_test(NAME "viewer: ${suite}"
             COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/viewer_test.py $<TARGET_FILE:warpath_cli> ${suite})
    set_tests_properties("viewer: ${suite}" PROPERTIES TIMEOUT 600)
  endforeach()
endif()
