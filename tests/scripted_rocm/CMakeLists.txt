# Tests name this folder as ROCM_PATH.
add_library(scripted_rocm SHARED machine.cpp sdk.cpp)
target_include_directories(scripted_rocm PUBLIC ${PROJECT_SOURCE_DIR}/collectors)
target_link_libraries(scripted_rocm PUBLIC ridge_options Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(scripted_rocm PROPERTIES OUTPUT_NAME rocprofiler-sdk
  LIBRARY_OUTPUT_DIRECTORY lib CXX_VISIBILITY_PRESET default)

add_executable(scripted_hip_program program.cpp)
target_compile_options(scripted_hip_program PRIVATE -g1)
target_link_libraries(scripted_hip_program PRIVATE scripted_rocm)
