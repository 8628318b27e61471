find_package(Vulkan 1.3 QUIET)
find_program(GLSLANG glslangValidator)
if(NOT Vulkan_FOUND OR NOT GLSLANG)
  message(STATUS "No Vulkan loader or no glslangValidator: the Vulkan sample is not built")
  return()
endif()

# add_shaders(TARGET NAME...): compiles each NAME.comp into NAME.inc, which defines NAME_code.
function(add_shaders target)
  foreach(name ${ARGN})
    add_custom_command(OUTPUT ${name}.inc DEPENDS ${name}.comp
      COMMAND ${GLSLANG} --quiet -V --vn ${name}_code -o ${name}.inc
        ${CMAKE_CURRENT_SOURCE_DIR}/${name}.comp)
    target_sources(${target} PRIVATE ${name}.inc)
  endforeach()
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

add_library(vulkan_compute STATIC compute.cpp)
target_include_directories(vulkan_compute PUBLIC .)
target_link_libraries(vulkan_compute PUBLIC ridge_options Vulkan::Vulkan)

add_executable(vulkan_tour tour.cpp)
add_shaders(vulkan_tour fma_loop triad)
target_link_libraries(vulkan_tour PRIVATE vulkan_compute)
set_target_properties(vulkan_tour PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
