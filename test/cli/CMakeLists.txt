# Running the program and a browser, which other suites do too.
set(support ${CMAKE_CURRENT_SOURCE_DIR}/browser.cpp ${CMAKE_CURRENT_SOURCE_DIR}/program.cpp)
add_library(cli_test_support STATIC ${support})
target_link_libraries(cli_test_support PUBLIC warpath_test_support Catch2::Catch2 nlohmann_json::nlohmann_json)
target_compile_options(cli_test_support PRIVATE -O0)
add_dependencies(cli_test_support warpath_cli)
target_compile_definitions(cli_test_support PUBLIC
  WARPATH_PROGRAM="$<TARGET_FILE:warpath_cli>" WARPATH_ASSETS="${PROJECT_SOURCE_DIR}/assets"
  WARPATH_MPI_LEAKS="${CMAKE_CURRENT_SOURCE_DIR}/mpi_leaks.supp")

warpath_add_tests(cli warpath_compare cli_test_support)
