# Defines YamlCpp::YamlCpp. Debian's CMake package knows only the shared library.
find_library(YamlCpp_LIBRARY yaml-cpp)
find_path(YamlCpp_INCLUDE_DIR yaml-cpp/yaml.h)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(YamlCpp REQUIRED_VARS YamlCpp_LIBRARY YamlCpp_INCLUDE_DIR)

if(YamlCpp_FOUND AND NOT TARGET YamlCpp::YamlCpp)
  add_library(YamlCpp::YamlCpp UNKNOWN IMPORTED)
  set_target_properties(YamlCpp::YamlCpp PROPERTIES
    IMPORTED_LOCATION ${YamlCpp_LIBRARY}
    INTERFACE_INCLUDE_DIRECTORIES ${YamlCpp_INCLUDE_DIR})
endif()
