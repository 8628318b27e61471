# A program that uses Vulkan in every way that the layer must follow, and a layer that goes between
# validation and lavapipe to give that what it lacks.
find_package(Vulkan REQUIRED)

add_library(vulkan_program_parts OBJECT program.cpp)
add_shaders(vulkan_program_parts work)
target_compile_options(vulkan_program_parts PRIVATE -g1)
target_link_libraries(vulkan_program_parts PUBLIC vulkan_compute Threads::Threads)
set_target_properties(vulkan_program_parts PROPERTIES CXX_VISIBILITY_PRESET default)
add_executable(vulkan_program)
add_library(vulkan_main MODULE) # For Python.
foreach(target vulkan_program vulkan_main)
  target_link_libraries(${target} PRIVATE vulkan_program_parts)
endforeach()
add_dependencies(vulkan_program vulkan_main)

add_library(vulkan_stand_in MODULE stand_in.cpp)
target_include_directories(vulkan_stand_in PRIVATE ${PROJECT_SOURCE_DIR}/collectors)
target_include_directories(vulkan_stand_in SYSTEM PRIVATE ${Vulkan_INCLUDE_DIRS})
target_link_libraries(vulkan_stand_in PRIVATE ridge_base)
configure_file(stand_in.json stand_in.json COPYONLY)
