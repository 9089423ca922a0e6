find_package(CLI11 2.7 REQUIRED)
find_package(tomlplusplus 3.3 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(warpath_cli ${sources})
set_target_properties(warpath_cli PROPERTIES OUTPUT_NAME warpath RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(warpath_cli PRIVATE warpath_dataset warpath_report CLI11::CLI11 nlohmann_json::nlohmann_json)
target_link_libraries(warpath_cli PRIVATE warpath_viewer tomlplusplus::tomlplusplus)

# CLI11's own functions are compiled once, not in every command. No time is spent in the commands themselves.
set(parser ${CMAKE_CURRENT_BINARY_DIR}/parser.cpp)
file(CONFIGURE OUTPUT ${parser} CONTENT [[
#include <CLI/impl/App_inl.hpp>
#include <CLI/impl/Argv_inl.hpp>
#include <CLI/impl/Config_inl.hpp>
#include <CLI/impl/Encoding_inl.hpp>
#include <CLI/impl/ExtraValidators_inl.hpp>
#include <CLI/impl/Formatter_inl.hpp>
#include <CLI/impl/Option_inl.hpp>
#include <CLI/impl/Split_inl.hpp>
#include <CLI/impl/StringTools_inl.hpp>
#include <CLI/impl/TypeTools_inl.hpp>
#include <CLI/impl/Validators_inl.hpp>
]])
target_sources(warpath_cli PRIVATE ${parser})
target_compile_definitions(warpath_cli PRIVATE CLI11_COMPILE)
target_compile_options(warpath_cli PRIVATE -O0)
# The linker keeps the first copy of each template that it meets, and the importer must not get these unoptimised ones.
target_link_options(warpath_cli PRIVATE LINKER:--whole-archive,$<TARGET_FILE:warpath_import>,--no-whole-archive)

# join_mpi() finds its module beside the program.
if(TARGET warpath_mpi)
  add_dependencies(warpath_cli warpath_mpi)
  set_property(TARGET warpath_cli APPEND PROPERTY BUILD_RPATH $ORIGIN)
endif()
