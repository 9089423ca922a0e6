# Only this module links to MPI, and it is loaded only for --mpi, so the program starts on a machine without any.
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI COMPONENTS CXX)
if(NOT MPI_FOUND)
  return()
endif()

add_library(warpath_mpi MODULE mpi_team.cpp)
set_target_properties(warpath_mpi PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(warpath_mpi PRIVATE warpath_options MPI::MPI_CXX)

get_filename_component(launcher_folder "${MPIEXEC_EXECUTABLE}" DIRECTORY)
if(EXISTS ${launcher_folder}/mpirun)
  file(CREATE_LINK ${launcher_folder}/mpirun ${PROJECT_BINARY_DIR}/mpirun SYMBOLIC)
endif()
