find_package(draco REQUIRED)
find_package(libjpeg-turbo 3 REQUIRED)
find_package(meshoptimizer 1.0 REQUIRED)
find_package(PNG REQUIRED)
find_package(WebP REQUIRED)

warpath_add_tests(import warpath_import draco::draco libjpeg-turbo::turbojpeg meshoptimizer::meshoptimizer
  nlohmann_json::nlohmann_json PNG::PNG WebP::webp)
