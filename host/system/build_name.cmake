# Writes build_name.cpp, which names the build by its version and a hash of its source files.
foreach(file IN LISTS files)
  file(SHA256 ${file} hash)
  string(APPEND hashes ${hash})
endforeach()
string(SHA256 hash "${hashes}")
string(SUBSTRING ${hash} 0 12 hash)
file(WRITE build_name.cpp "namespace warpath { const char* build_name() { return \"${version}+${hash}\"; } }\n")
