# The roofline benchmark. It loads the vendors' libraries at run time and needs none of their headers.
set(hip_file ${CMAKE_CURRENT_SOURCE_DIR}/amd/kernels.hip)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${hip_file})
file(READ ${hip_file} hip_text)
file(CONFIGURE OUTPUT kernels_hip.inc CONTENT "R\"hip(@hip_text@)hip\"\n" @ONLY)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(ridge_roof STATIC ${sources})
target_include_directories(ridge_roof PUBLIC .. PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(ridge_roof PUBLIC ridge_record)
