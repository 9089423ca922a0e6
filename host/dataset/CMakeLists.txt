find_package(Boost 1.91 CONFIG REQUIRED)
find_package(OpenSSL 3 REQUIRED COMPONENTS Crypto)

warpath_add_library(warpath_dataset warpath_export warpath_image_report)
target_link_libraries(warpath_dataset PRIVATE Boost::headers nlohmann_json::nlohmann_json OpenSSL::Crypto)
