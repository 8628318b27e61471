add_subdirectory(roof)

# Libraries that are loaded into the profiled program. `ridge` finds them in lib/ridge, below or
# beside its own folder.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/ridge)

ridge_layer(counting ridge_select ridge_record)
target_include_directories(ridge_counting PUBLIC .)

ridge_layer(core ridge_counting ridge_python ${CMAKE_DL_LIBS})

add_library(ridge_preload MODULE preload/preload.cpp)
target_include_directories(ridge_preload PRIVATE .)
target_link_libraries(ridge_preload PRIVATE ridge_options)
target_compile_options(ridge_preload PRIVATE -fno-exceptions -fno-sanitize=all)
target_link_options(ridge_preload PRIVATE -fno-sanitize=all LINKER:--as-needed)

# What the launcher has the program load to see the CPU's side.
foreach(name kokkos locks roctx)
  add_library(ridge_${name} MODULE host/${name}.cpp)
  target_link_libraries(ridge_${name} PRIVATE ridge_core ridge_self_contained ${CMAKE_DL_LIBS})
  target_link_options(ridge_${name} PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/host/exports.map LINKER:--as-needed)
  add_dependencies(ridge ridge_${name})
endforeach()

file(GLOB_RECURSE rocm_sources CONFIGURE_DEPENDS rocm/*.cpp)
list(FILTER rocm_sources EXCLUDE REGEX "/abi_check\\.cpp$")
add_library(ridge_rocm MODULE ${rocm_sources})
target_link_libraries(ridge_rocm PRIVATE ridge_core ridge_self_contained ${CMAKE_DL_LIBS})
target_link_options(ridge_rocm PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/rocm/exports.map LINKER:-z,nodelete)

if(rocprofiler-sdk_DIR)
  find_package(rocprofiler-sdk REQUIRED CONFIG)
  add_library(ridge_rocm_abi_check OBJECT rocm/api/abi_check.cpp)
  target_include_directories(ridge_rocm_abi_check PRIVATE .)
  target_link_libraries(ridge_rocm_abi_check PRIVATE rocprofiler-sdk::rocprofiler-sdk)
  target_compile_options(ridge_rocm_abi_check PRIVATE
    -Wno-deprecated-declarations -Wno-ignored-attributes)
  add_dependencies(ridge_rocm ridge_rocm_abi_check)
endif()

add_subdirectory(vulkan)
if(TARGET ridge_vulkan)
  add_dependencies(ridge ridge_vulkan)
endif()

add_dependencies(ridge ridge_rocm ridge_preload)

if(NOT RIDGE_CUPTI_INCLUDE_DIR)
  message(STATUS "No CUDA toolkit of version 12.6 or later: the CUDA collector is not built")
  return()
endif()

file(GLOB_RECURSE cuda_sources CONFIGURE_DEPENDS cuda/*.cpp)
add_library(ridge_cuda MODULE ${cuda_sources})
target_link_libraries(ridge_cuda PRIVATE ridge_core ridge_cuda_headers ridge_self_contained
  ${CMAKE_DL_LIBS})
if(RIDGE_CUPTI_LIBRARY AND NOT RIDGE_BUNDLE_FROM)
  cmake_path(GET RIDGE_CUPTI_LIBRARY PARENT_PATH cupti_folder)
endif()
set_property(SOURCE cuda/api/cupti_search.cpp PROPERTY
  COMPILE_DEFINITIONS RIDGE_CUPTI_FOLDER="${cupti_folder}")
target_link_options(ridge_cuda PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/cuda/exports.map LINKER:-z,nodelete)
# conda's compiler would otherwise put its own CUPTI before that of LD_LIBRARY_PATH.
target_link_options(ridge_cuda PRIVATE LINKER:--enable-new-dtags)

add_dependencies(ridge ridge_cuda)

# Planning the whole catalog takes seconds, so the build does it for the common GPUs. Ridge keeps any
# other plan in the user's cache.
set(plans ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/cache)
set(RIDGE_PLANNED_ARCHS "sm_80;sm_86;sm_89;sm_90;sm_100;sm_120" CACHE STRING "GPUs to plan ahead for")
foreach(arch ${RIDGE_PLANNED_ARCHS})
  add_custom_command(OUTPUT ${arch}-plan.txt DEPENDS ridge
    COMMAND ${CMAKE_COMMAND} -E env XDG_CACHE_HOME=${plans}
      $<TARGET_FILE:ridge> profile --dry-run --arch ${arch} > ${arch}-plan.txt 2>&1 || true
    COMMAND ${CMAKE_COMMAND} -E env XDG_CACHE_HOME=${plans}
      $<TARGET_FILE:ridge> profile --dry-run --arch ${arch} -k all >> ${arch}-plan.txt 2>&1 || true)
  list(APPEND plan_listings ${arch}-plan.txt)
endforeach()
add_custom_target(plans ALL DEPENDS ${plan_listings})
