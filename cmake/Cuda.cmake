# The CUDA toolkit is optional. Nothing but the sample programs links to it.
option(RIDGE_CUDA "Build the CUDA collector and samples if a toolkit is found" ON)
if(NOT RIDGE_CUDA)
  unset(RIDGE_CUPTI_INCLUDE_DIR CACHE)
  return()
endif()
find_package(CUDAToolkit 12.6 QUIET)

# The collector needs only headers, which a conda environment can have without the toolkit.
if(CUDAToolkit_FOUND)
  set(cupti_roots ${CUDAToolkit_BIN_DIR}/.. ${CUDAToolkit_BIN_DIR}/../extras/CUPTI)
  set(toolkit_headers ${CUDAToolkit_INCLUDE_DIRS})
endif()
find_path(RIDGE_CUPTI_INCLUDE_DIR cupti_range_profiler.h HINTS ${toolkit_headers} ${cupti_roots}
  PATH_SUFFIXES include targets/${CMAKE_SYSTEM_PROCESSOR}-linux/include)
find_library(RIDGE_CUPTI_LIBRARY cupti
  HINTS ${CUDAToolkit_LIBRARY_DIR} ${cupti_roots} PATH_SUFFIXES lib64 lib)

add_library(ridge_cuda_headers INTERFACE)
if(RIDGE_CUPTI_INCLUDE_DIR)
  target_include_directories(ridge_cuda_headers SYSTEM INTERFACE
    ${RIDGE_CUPTI_INCLUDE_DIR} ${toolkit_headers})
endif()
if(NOT CUDAToolkit_FOUND)
  return()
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
