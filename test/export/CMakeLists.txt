find_package(pugixml REQUIRED)

warpath_add_tests(export warpath_export pugixml::pugixml)
