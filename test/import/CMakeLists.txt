find_package(assimp 6.0 REQUIRED)
find_package(draco REQUIRED)
find_package(libjpeg-turbo 3 REQUIRED)
find_package(meshoptimizer 1.0 REQUIRED)
find_package(PNG REQUIRED)
find_package(WebP REQUIRED)
find_package(ZLIB REQUIRED)

warpath_add_tests(import warpath_import assimp::assimp draco::draco libjpeg-turbo::turbojpeg meshoptimizer::meshoptimizer
  nlohmann_json::nlohmann_json PNG::PNG WebP::webp ZLIB::ZLIB)

# The fuzzer's targets, seeds and mutations serve the property tests too.
target_sources(import_tests PRIVATE ../fuzz/allocation_cap.cpp ../fuzz/mutate.cpp ../fuzz/targets.cpp)
target_link_libraries(import_tests PRIVATE warpath_tune)
target_compile_definitions(import_tests PRIVATE WARPATH_SEEDS="${PROJECT_SOURCE_DIR}/test/fuzz/seeds")
