# The sample programs, which end up in build/examples.
add_subdirectory(vulkan)

if(NOT CMAKE_CUDA_COMPILER)
  return()
endif()

add_custom_target(samples)
foreach(sample fma pipeline tour transpose triad tutorial)
  add_executable(${sample} ${sample}.cu)
  add_dependencies(samples ${sample})
endforeach()
if(TARGET CUDA::cublas)
  add_executable(gemm gemm.cu)
  target_link_libraries(gemm PRIVATE CUDA::cublas)
  add_dependencies(samples gemm)
endif()

file(GLOB findings_sources CONFIGURE_DEPENDS findings/*.cu)
add_executable(findings ${findings_sources})
