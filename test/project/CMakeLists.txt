warpath_add_tests(project)
target_compile_definitions(project_tests PRIVATE WARPATH_SOURCE="${PROJECT_SOURCE_DIR}")
