# A program that uses Vulkan in every way that the layer must follow, and a layer that goes between
# validation and lavapipe to give that what it lacks.
find_package(Vulkan REQUIRED)

add_executable(vulkan_program program.cpp)
add_shaders(vulkan_program work)
target_link_libraries(vulkan_program PRIVATE vulkan_compute Threads::Threads)

add_library(vulkan_stand_in MODULE stand_in.cpp)
target_include_directories(vulkan_stand_in PRIVATE ${PROJECT_SOURCE_DIR}/collectors)
target_include_directories(vulkan_stand_in SYSTEM PRIVATE ${Vulkan_INCLUDE_DIRS})
target_link_libraries(vulkan_stand_in PRIVATE ridge_base)
configure_file(stand_in.json stand_in.json COPYONLY)
