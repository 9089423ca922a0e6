find_package(OpenEXR 3.4 REQUIRED)
find_package(PNG REQUIRED)

warpath_add_tests(image warpath_compare OpenEXR::OpenEXR PNG::PNG)
