# Tests put this folder on the loader's path, where the library stands in for NVIDIA's three.
add_library(scripted_gpu SHARED activity.cpp cupti.cpp driver.cpp pc_sampling.cpp)
target_link_libraries(scripted_gpu PUBLIC ridge_options ridge_cuda_headers ${CMAKE_DL_LIBS})
set_target_properties(scripted_gpu PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1
  CXX_VISIBILITY_PRESET default)
foreach(name libcupti.so.13 libnvidia-ml.so.1)
  file(CREATE_LINK libcuda.so.1 ${CMAKE_CURRENT_BINARY_DIR}/${name} SYMBOLIC)
endforeach()

foreach(version 1 2)
  add_custom_command(OUTPUT module-${version}.cubin DEPENDS module.cu
    COMMAND ${CMAKE_CUDA_COMPILER} -cubin -lineinfo -arch=sm_90 -DVERSION=${version}
      ${CMAKE_CURRENT_SOURCE_DIR}/module.cu -o module-${version}.cubin)
endforeach()

add_executable(scripted_program program.cpp module-1.cubin module-2.cubin)
target_link_libraries(scripted_program PRIVATE scripted_gpu Threads::Threads)
