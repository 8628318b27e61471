# The Vulkan layer. It needs Vulkan's headers, and links to no loader.
find_path(RIDGE_VULKAN_INCLUDE_DIR vulkan/vk_layer.h HINTS $ENV{VULKAN_SDK}/include)
if(NOT RIDGE_VULKAN_INCLUDE_DIR)
  message(STATUS "No Vulkan headers: the Vulkan layer is not built")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp api/*.cpp hooks/*.cpp objects/*.cpp queries/*.cpp queues/*.cpp)
add_library(ridge_vulkan MODULE ${sources})
# Android loads only layers with such a name.
set_target_properties(ridge_vulkan PROPERTIES OUTPUT_NAME VkLayer_ridge)
target_include_directories(ridge_vulkan SYSTEM PRIVATE ${RIDGE_VULKAN_INCLUDE_DIR})
target_link_libraries(ridge_vulkan PRIVATE ridge_core ridge_self_contained ${CMAKE_DL_LIBS}
  $<$<PLATFORM_ID:Android>:log>)
# Its exports have the names of the loader's own, which must not take their place inside it.
target_link_options(ridge_vulkan PRIVATE LINKER:-Bsymbolic LINKER:-z,nodelete
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

set(manifest vulkan/implicit_layer.d/ridge.json)
configure_file(manifest.json ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/${manifest} COPYONLY)
