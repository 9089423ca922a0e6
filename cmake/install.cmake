# What `cmake --install` lays out. The tree may be moved: it holds every library that it needs but the system's.
include(CMakePackageConfigHelpers)

foreach(shell bash zsh fish)
  add_custom_command(OUTPUT completion.${shell} DEPENDS warpath_cli
    COMMAND warpath_cli completion ${shell} > completion.${shell})
endforeach()
add_custom_target(warpath_product ALL DEPENDS completion.bash completion.zsh completion.fish)

# The dependencies get a folder of their own, where they hide none of the system's from other programs.
install(CODE "cmake_policy(VERSION 3.28...4.4)" ALL_COMPONENTS)
set(system_libraries PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread)\\.so" POST_EXCLUDE_REGEXES "^(/usr)?/lib")

# The program is linked a second time. Until it is installed, CMake pads its search path with empty entries, and these
# would make build/warpath load libraries from the current folder.
add_executable(warpath_installed $<TARGET_OBJECTS:warpath_cli>)
target_link_libraries(warpath_installed PRIVATE ${parts})
set_target_properties(warpath_installed PROPERTIES
  OUTPUT_NAME warpath RUNTIME_OUTPUT_DIRECTORY staged LINKER_LANGUAGE CXX INSTALL_RPATH $ORIGIN/../lib/warpath)
add_dependencies(warpath_product warpath_installed)
install(TARGETS warpath_installed RUNTIME_DEPENDENCY_SET dependencies DESTINATION bin)

# MPI itself is left out: it must be the one that starts the ranks. So is the search path that MPI's own flags add.
if(TARGET warpath_mpi)
  add_dependencies(warpath_product warpath_mpi)
  install(TARGETS warpath_mpi DESTINATION lib/warpath)
  install(CODE [[file(RPATH_REMOVE FILE "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/lib/warpath/libwarpath_mpi.so")]])
endif()

if(WARPATH_LIBRARY)
  add_dependencies(warpath_product warpath_library)
  set_target_properties(warpath_library PROPERTIES INSTALL_RPATH $ORIGIN/warpath)
  install(TARGETS warpath_library EXPORT warpath RUNTIME_DEPENDENCY_SET dependencies DESTINATION lib INCLUDES DESTINATION include)
  install(DIRECTORY host/include/warpath DESTINATION include)
  install(DIRECTORY examples DESTINATION share/doc/warpath)
  install(EXPORT warpath NAMESPACE warpath:: FILE warpath-targets.cmake DESTINATION lib/cmake/warpath)
  write_basic_package_version_file(warpath-config-version.cmake COMPATIBILITY SameMajorVersion)
  install(FILES cmake/warpath-config.cmake ${PROJECT_BINARY_DIR}/warpath-config-version.cmake DESTINATION lib/cmake/warpath)

  # The wheel's program shares the library with the Python module, so the kernels are there once.
  add_executable(warpath_for_wheel $<TARGET_OBJECTS:warpath_cli>)
  find_package(tomlplusplus REQUIRED)
  target_link_libraries(warpath_for_wheel PRIVATE warpath_library fmt::fmt TBB::tbb tomlplusplus::tomlplusplus)
  # A linker that has a sysroot does not follow the library's own search path.
  target_link_options(warpath_for_wheel PRIVATE LINKER:-rpath-link,$<TARGET_FILE_DIR:fmt::fmt>)
  set_target_properties(warpath_for_wheel PROPERTIES OUTPUT_NAME warpath RUNTIME_OUTPUT_DIRECTORY staged/wheel LINKER_LANGUAGE CXX)
  add_dependencies(warpath_product warpath_for_wheel)
  install(TARGETS warpath_for_wheel DESTINATION bin COMPONENT wheel EXCLUDE_FROM_ALL)
endif()
install(RUNTIME_DEPENDENCY_SET dependencies DESTINATION lib/warpath ${system_libraries})

install(FILES ${PROJECT_BINARY_DIR}/completion.bash DESTINATION share/bash-completion/completions RENAME warpath)
install(FILES ${PROJECT_BINARY_DIR}/completion.zsh DESTINATION share/zsh/site-functions RENAME _warpath)
install(FILES ${PROJECT_BINARY_DIR}/completion.fish DESTINATION share/fish/vendor_completions.d RENAME warpath.fish)
install(FILES README.md DESTINATION share/doc/warpath)
install(DIRECTORY docs DESTINATION share/doc/warpath)

# What the archive of `./run package` holds besides.
set(package COMPONENT package EXCLUDE_FROM_ALL)
install(DIRECTORY assets DESTINATION . ${package})
if(WARPATH_LIBRARY)
  install(FILES cmake/archive.cmake DESTINATION . RENAME CMakeLists.txt ${package})
endif()
if(WARPATH_TESTS)
  set_target_properties(render_tests PROPERTIES INSTALL_RPATH $ORIGIN/../lib/warpath)
  install(TARGETS render_tests RUNTIME_DEPENDENCY_SET test_dependencies DESTINATION bin ${package})
  install(RUNTIME_DEPENDENCY_SET test_dependencies DESTINATION lib/warpath ${package} ${system_libraries})
endif()
