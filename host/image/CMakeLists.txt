find_package(Boost 1.91 CONFIG REQUIRED)
find_package(OpenEXR 3.4 REQUIRED)
find_package(libdeflate 1.19 REQUIRED)
find_package(GIF 5 REQUIRED)
find_package(PNG REQUIRED)
find_package(libjpeg-turbo 3 REQUIRED)
find_package(TIFF 4.5 REQUIRED)
find_package(WebP REQUIRED)

warpath_add_library(warpath_image warpath_system)
target_link_libraries(warpath_image PRIVATE Boost::headers GIF::GIF Imath::Imath libdeflate::libdeflate_shared
  libjpeg-turbo::turbojpeg OpenEXR::OpenEXR PNG::PNG TIFF::TIFF WebP::webpdecoder ${CMAKE_DL_LIBS})
target_compile_definitions(warpath_image PRIVATE XXH_INLINE_ALL)
# To vectorise its filter.
set_source_files_properties(display/png.cpp PROPERTIES COMPILE_OPTIONS -O3)

# Every codec gives its functions the same names.
file(GLOB codecs CONFIGURE_DEPENDS codecs/*.cpp)
set_source_files_properties(${codecs} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
