warpath_add_tests(cli warpath_compare nlohmann_json::nlohmann_json)
add_dependencies(cli_tests warpath_cli)
target_compile_definitions(cli_tests PRIVATE
  WARPATH_PROGRAM="$<TARGET_FILE:warpath_cli>" WARPATH_ASSETS="${PROJECT_SOURCE_DIR}/assets"
  WARPATH_MPI_LEAKS="${CMAKE_CURRENT_SOURCE_DIR}/mpi_leaks.supp")
