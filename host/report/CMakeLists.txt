find_package(Boost 1.81 CONFIG REQUIRED)
find_package(pugixml REQUIRED)

# Reports about images need none of the renderer, so they are a library of their own.
file(GLOB sources CONFIGURE_DEPENDS *.cpp image/*.cpp)
add_library(warpath_image_report STATIC ${sources})
target_link_libraries(warpath_image_report PUBLIC warpath_compare PRIVATE Boost::headers pugixml::pugixml)

file(GLOB sources CONFIGURE_DEPENDS sweep/*.cpp)
add_library(warpath_report STATIC ${sources})
target_link_libraries(warpath_report PUBLIC warpath_image_report warpath_tune)

# A sweep's reports are small, so optimising this code would only slow the build.
target_compile_options(warpath_report PRIVATE -O0)
