# The CUDA toolkit is optional. Nothing but the sample programs links to it.
option(RIDGE_CUDA "Build the CUDA collector and samples if a toolkit is found" ON)
if(RIDGE_CUDA)
  find_package(CUDAToolkit 12.6 QUIET)
endif()
if(NOT RIDGE_CUDA OR NOT CUDAToolkit_FOUND)
  unset(RIDGE_CUPTI_INCLUDE_DIR CACHE)
  return()
endif()

set(cupti_roots ${CUDAToolkit_BIN_DIR}/.. ${CUDAToolkit_BIN_DIR}/../extras/CUPTI)
find_path(RIDGE_CUPTI_INCLUDE_DIR cupti_range_profiler.h
  HINTS ${CUDAToolkit_INCLUDE_DIRS} ${cupti_roots} PATH_SUFFIXES include)
find_library(RIDGE_CUPTI_LIBRARY cupti
  HINTS ${CUDAToolkit_LIBRARY_DIR} ${cupti_roots} PATH_SUFFIXES lib64 lib)

add_library(ridge_cuda_headers INTERFACE)
if(RIDGE_CUPTI_INCLUDE_DIR)
  target_include_directories(ridge_cuda_headers SYSTEM INTERFACE
    ${CUDAToolkit_INCLUDE_DIRS} ${RIDGE_CUPTI_INCLUDE_DIR})
endif()

# nvcc may be missing, or refuse this C++ compiler; the collector needs neither.
include(CheckLanguage)
if(NOT DEFINED CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
  set(ENV{CUDACXX} ${CUDAToolkit_NVCC_EXECUTABLE})
endif()
check_language(CUDA)
if(CMAKE_CUDA_COMPILER)
  # Other GPUs compile the PTX when a program starts.
  set(CMAKE_CUDA_ARCHITECTURES "80;90-real" CACHE STRING "The GPUs to build the samples for")
  set(CMAKE_CUDA_STANDARD 17)
  enable_language(CUDA)
endif()
