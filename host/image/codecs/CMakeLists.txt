find_package(GIF 5 REQUIRED)
find_package(PNG REQUIRED)
find_package(libjpeg-turbo 3 REQUIRED)
find_package(TIFF 4.5 REQUIRED)
find_package(WebP REQUIRED)

warpath_add_library(warpath_codecs warpath_image)
target_link_libraries(warpath_codecs PRIVATE
  GIF::GIF Imath::Imath libjpeg-turbo::turbojpeg OpenEXR::OpenEXR PNG::PNG TIFF::TIFF WebP::webpdecoder)
