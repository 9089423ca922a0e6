find_package(OpenEXR 3.4 REQUIRED)
find_package(PNG REQUIRED)

warpath_add_tests(image warpath_image_report OpenEXR::OpenEXR PNG::PNG)
