find_package(Boost 1.91 CONFIG REQUIRED)
find_package(OpenEXR 3.4 REQUIRED)
find_package(libdeflate 1.19 REQUIRED)

# codecs/ is a library of its own.
file(GLOB sources CONFIGURE_DEPENDS *.cpp display/*.cpp exr/*.cpp)
add_library(warpath_image STATIC ${sources})
target_link_libraries(warpath_image PUBLIC warpath_system PRIVATE Boost::headers OpenEXR::OpenEXR libdeflate::libdeflate_shared ${CMAKE_DL_LIBS})
target_compile_definitions(warpath_image PRIVATE XXH_INLINE_ALL)
# To vectorise its filter. Clang refuses a header that was precompiled at another level.
set_source_files_properties(display/png.cpp PROPERTIES COMPILE_OPTIONS -O3 SKIP_PRECOMPILE_HEADERS ON)

add_subdirectory(codecs)
