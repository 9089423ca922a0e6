find_package(Boost 1.81 CONFIG REQUIRED)
find_package(pugixml REQUIRED)

# Reports about images need none of the renderer, so they are a library of their own.
file(GLOB image_sources CONFIGURE_DEPENDS markup.cpp plot.cpp image/*.cpp)
add_library(warpath_image_report STATIC ${image_sources})
target_link_libraries(warpath_image_report PUBLIC warpath_compare PRIVATE Boost::headers pugixml::pugixml)

file(GLOB sources CONFIGURE_DEPENDS *.cpp sweep/*.cpp)
list(REMOVE_ITEM sources ${image_sources})
add_library(warpath_report STATIC ${sources})
target_link_libraries(warpath_report PUBLIC warpath_image_report warpath_tune)

# These reports are small, so optimising this code would only slow the build.
target_compile_options(warpath_report PRIVATE -O0)
