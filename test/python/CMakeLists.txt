# The wheel is made of what ./run installs, and of the shared library.
set(Python_ROOT_DIR ${CMAKE_PREFIX_PATH})
set(Python_FIND_VIRTUALENV STANDARD)
find_package(Python 3.10 COMPONENTS Interpreter Development.Module)
find_path(WARPATH_NANOBIND_INCLUDE nanobind/nanobind.h PATHS ${Python_SITELIB}/nanobind/include NO_DEFAULT_PATH)
if(NOT WARPATH_NANOBIND_INCLUDE)
  return()
endif()

if(WARPATH_LIBRARY)
  add_test(NAME "python: The wheel installs and passes its tests"
    COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/wheel_test.sh ${PROJECT_BINARY_DIR} ${Python_EXECUTABLE})
  # It takes long, so it starts first.
  set_tests_properties("python: The wheel installs and passes its tests" PROPERTIES TIMEOUT 1200 COST 1000)
endif()

# Never built: it gives the linter the binding's compile commands.
file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/host/python/binding/*.cpp)
add_library(binding_for_lint OBJECT EXCLUDE_FROM_ALL ${sources})
target_link_libraries(binding_for_lint PRIVATE warpath_options fmt::fmt Python::Module)
target_include_directories(binding_for_lint SYSTEM PRIVATE ${WARPATH_NANOBIND_INCLUDE})
