# Defines Elfutils::Headers. The library itself is loaded when a trace has call stacks.
find_path(Elfutils_INCLUDE_DIR elfutils/libdw.h)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(Elfutils REQUIRED_VARS Elfutils_INCLUDE_DIR)

if(Elfutils_FOUND AND NOT TARGET Elfutils::Headers)
  add_library(Elfutils::Headers INTERFACE IMPORTED)
  set_target_properties(Elfutils::Headers PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES ${Elfutils_INCLUDE_DIR})
endif()
