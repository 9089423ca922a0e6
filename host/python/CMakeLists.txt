# The wheel, which scikit-build-core builds. It is a project apart, so that each version of Python compiles only the
# binding: the library and the program come from an ordinary build.
cmake_minimum_required(VERSION 3.24...3.28)

cmake_path(SET root NORMALIZE "${CMAKE_CURRENT_SOURCE_DIR}/../..")
set(WARPATH_BUILD "" CACHE PATH "A finished build of warpath. Without one, ./run builds it first")
if(NOT WARPATH_BUILD)
  set(WARPATH_BUILD "${root}/build")
  message(STATUS "Building warpath in ${WARPATH_BUILD}; the first time takes some minutes")
  # pip's PYTHONPATH hides the packages of its own Python, which may be conda's.
  execute_process(COMMAND env -u PYTHONPATH bash "${root}/run" -DWARPATH_LIBRARY=ON build COMMAND_ERROR_IS_FATAL ANY)
endif()
load_cache("${WARPATH_BUILD}" READ_WITH_PREFIX built_ CMAKE_CXX_COMPILER CMAKE_PREFIX_PATH)
set(CMAKE_CXX_COMPILER "${built_CMAKE_CXX_COMPILER}")
set(environment "${built_CMAKE_PREFIX_PATH}")

# Neither the caller's flags nor its Python's may tie the wheel to this machine.
unset(ENV{CXXFLAGS})
unset(ENV{LDFLAGS})
project(warpath_python LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
find_package(nanobind 2.12 CONFIG REQUIRED)

# Debian's Python headers include one from this folder, which the environment's compiler does not search.
set(multiarch x86_64-linux-gnu/python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR})
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/include/x86_64-linux-gnu")
file(CREATE_LINK /usr/include/${multiarch} "${PROJECT_BINARY_DIR}/include/${multiarch}" SYMBOLIC)
include_directories(SYSTEM "${PROJECT_BINARY_DIR}/include")

file(GLOB sources CONFIGURE_DEPENDS binding/*.cpp)
nanobind_add_module(_core STABLE_ABI NB_SUPPRESS_WARNINGS NB_DOMAIN warpath ${sources})
target_include_directories(_core PRIVATE "${root}" "${root}/host/include")
target_compile_options(_core PRIVATE -ffp-contract=off -Wall -Wextra -Wshadow -Wno-missing-field-initializers -Werror)
target_include_directories(_core SYSTEM PRIVATE "${environment}/include")
target_link_libraries(_core PRIVATE "${WARPATH_BUILD}/libwarpath.so" "${environment}/lib/libfmt.so")
# Most of the time goes on reading nanobind's headers.
set_target_properties(_core PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 SKIP_BUILD_RPATH ON)

install(TARGETS _core DESTINATION warpath)
install(FILES warpath_command.py DESTINATION .)
install(CODE "execute_process(COMMAND_ERROR_IS_FATAL ANY WORKING_DIRECTORY [[${root}]]
  COMMAND [[${environment}/bin/python]] -B -E -m tools.wheel.bundle [[${WARPATH_BUILD}]]
    \"\${CMAKE_INSTALL_PREFIX}/warpath\" [[${SKBUILD_METADATA_DIR}/licenses]])")
