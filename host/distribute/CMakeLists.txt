# mpi/ is a module of its own.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(warpath_distribute STATIC ${sources})
target_link_libraries(warpath_distribute PUBLIC warpath_image ${CMAKE_DL_LIBS})

add_subdirectory(mpi)
