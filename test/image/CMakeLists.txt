find_package(OpenEXR 3.4 REQUIRED)
find_package(PNG REQUIRED)
find_package(pugixml REQUIRED)
find_package(TIFF 4.5 REQUIRED)

warpath_add_tests(image warpath_image_report OpenEXR::OpenEXR PNG::PNG pugixml::pugixml TIFF::TIFF)
