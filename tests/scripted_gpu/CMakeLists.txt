add_library(scripted_gpu_parts OBJECT activity.cpp cupti.cpp driver.cpp noise.cpp pc_sampling.cpp
  timer.cpp waits.cpp)
target_link_libraries(scripted_gpu_parts PUBLIC ridge_options ridge_cuda_headers ${CMAKE_DL_LIBS})
set_target_properties(scripted_gpu_parts PROPERTIES CXX_VISIBILITY_PRESET default)

# Tests put the folder on the loader's path, where the library stands in for NVIDIA's three.
function(scripted_library target folder)
  add_library(${target} SHARED ${ARGN})
  target_link_libraries(${target} PRIVATE scripted_gpu_parts PUBLIC ridge_options ridge_cuda_headers)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1
    CXX_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY ${folder})
  file(MAKE_DIRECTORY ${folder})
  foreach(name libcupti.so.13 libnvidia-ml.so.1)
    file(CREATE_LINK libcuda.so.1 ${folder}/${name} SYMBOLIC)
  endforeach()
endfunction()
scripted_library(scripted_gpu ${CMAKE_CURRENT_BINARY_DIR})
scripted_library(scripted_gpu_with_timer ${CMAKE_CURRENT_BINARY_DIR}/timer timer_counters.cpp)

file(STRINGS ${RIDGE_CUPTI_INCLUDE_DIR}/cupti_driver_cbid.h calls REGEX "CBID_cu[A-Za-z0-9_]+ +=")
list(TRANSFORM calls REPLACE ".*CBID_(cu[A-Za-z0-9_]+).*" "DRIVER(\\1),")
list(JOIN calls "\n" calls)
file(CONFIGURE OUTPUT driver_calls.inc CONTENT "${calls}")
target_include_directories(scripted_gpu_parts PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

add_custom_target(scripted_modules)
function(compile_module name source)
  add_custom_command(OUTPUT ${name}.cubin DEPENDS ${source}
    COMMAND ${CMAKE_CUDA_COMPILER} -cubin ${ARGN} ${CMAKE_CURRENT_SOURCE_DIR}/${source}
      -o ${name}.cubin)
  target_sources(scripted_modules PRIVATE ${name}.cubin)
endfunction()

foreach(version 1 2)
  compile_module(module-${version} module.cu -lineinfo -arch=sm_90 -DVERSION=${version})
endforeach()
foreach(sm 80 89 90 100 120)
  if(sm LESS 100 OR CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 12.8)
    compile_module(conduct-${sm} conduct.cu -arch=sm_${sm})
  endif()
endforeach()
compile_module(conduct-separate conduct.cu -arch=sm_90 -rdc=true)
compile_module(conduct-debug conduct.cu -arch=sm_90 -G)

add_library(scripted_program_parts OBJECT program.cpp plain_module.cpp)
target_link_libraries(scripted_program_parts PUBLIC scripted_gpu Threads::Threads)
set_target_properties(scripted_program_parts PROPERTIES CXX_VISIBILITY_PRESET default)
add_executable(scripted_program)
target_link_libraries(scripted_program PRIVATE scripted_program_parts)

# See tests/call_sites.
add_library(scripted_main MODULE)
target_link_libraries(scripted_main PRIVATE scripted_program_parts)
add_library(future_python MODULE ../call_sites/future_python.cpp)
add_executable(native_sites ../call_sites/native.cpp)
target_compile_options(native_sites PRIVATE -O2 -g)
target_include_directories(native_sites PRIVATE ..)
target_link_libraries(native_sites PRIVATE scripted_gpu Threads::Threads)

add_dependencies(scripted_program
  scripted_modules scripted_gpu_with_timer scripted_main future_python native_sites)
