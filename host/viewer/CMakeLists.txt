find_package(OpenSSL 3 REQUIRED COMPONENTS Crypto)

# cpp-httplib's own target would bring TLS and compression, which a server on the loopback address does not need.
find_path(WARPATH_HTTPLIB_INCLUDE httplib.h REQUIRED)

warpath_add_library(warpath_viewer warpath_render)
target_include_directories(warpath_viewer SYSTEM PRIVATE ${WARPATH_HTTPLIB_INCLUDE})
target_link_libraries(warpath_viewer PRIVATE nlohmann_json::nlohmann_json OpenSSL::Crypto)

# Almost no time is spent in the server, and optimising it would take most of this folder's build.
set_source_files_properties(server.cpp messages.cpp PROPERTIES COMPILE_OPTIONS -O0)

file(READ page.html page)
file(READ page.js script)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page.html page.js)
file(CONFIGURE OUTPUT page.cpp @ONLY CONTENT [[
#include "host/viewer/server.h"
const char* const warpath::viewer::page = R"page(@page@<script>@script@</script>)page";
]])
target_sources(warpath_viewer PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/page.cpp)
