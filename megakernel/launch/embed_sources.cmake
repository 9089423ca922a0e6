# Writes device_sources.cpp, which defines what device_sources.h declares, from `files` under `root`.
foreach(file IN LISTS files)
  file(READ ${file} text)
  file(RELATIVE_PATH name ${root} ${file})
  string(REPLACE host/include/ "" name ${name})
  string(APPEND rows "{\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()
foreach(name atomic cmath concepts cstddef cstdint cstring limits type_traits)
  string(APPEND rows "{\"${name}\", \"#include <megakernel/launch/nvrtc_std.cuh>\"},\n")
endforeach()
string(SHA256 hash "${rows}")
file(WRITE device_sources.cpp "#include \"megakernel/launch/device_sources.h\"
namespace warpath {
constexpr DeviceSource sources[] = {\n${rows}};
std::span<const DeviceSource> device_sources() { return sources; }
const char* device_sources_hash() { return \"${hash}\"; }
}\n")
