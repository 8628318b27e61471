find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

# Tests are compiled without optimisation: it halves their build time and they do little work.
add_compile_options(-O0)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(ridge_test_support STATIC ${support_sources})
target_include_directories(ridge_test_support PUBLIC .)
target_compile_definitions(ridge_test_support PRIVATE
  RIDGE_SOURCE_DIR="${PROJECT_SOURCE_DIR}" RIDGE_BINARY_DIR="${PROJECT_BINARY_DIR}")
target_link_libraries(ridge_test_support PUBLIC ridge_import GTest::gmock GTest::gtest rapidcheck
  nlohmann_json::nlohmann_json)

# ridge_tests([PATH/]NAME LIBRARIES...): the executable NAME_test, from every source in that folder.
function(ridge_tests folder)
  cmake_path(GET folder FILENAME name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${name}_test ${sources})
  target_link_libraries(${name}_test PRIVATE ridge_test_support GTest::gtest_main ${ARGN})
  set_property(GLOBAL APPEND PROPERTY RIDGE_TEST_PROGRAMS ${name}_test)
  # The seed makes RapidCheck's properties repeatable.
  gtest_discover_tests(${name}_test NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST
    PROPERTIES TIMEOUT 120 ENVIRONMENT RC_PARAMS=seed=20261231)
endfunction()

ridge_tests(base ridge_base)

ridge_tests(metrics ridge_analysis)

ridge_tests(analysis ridge_analysis)
add_dependencies(analysis_test ridge)

ridge_tests(collectors/roof ridge_export ridge_roof nlohmann_json::nlohmann_json)
add_library(gpu_stand_in MODULE stand_ins/gpu_runtimes.cpp)
target_link_libraries(gpu_stand_in PRIVATE ridge_options)
set_target_properties(gpu_stand_in PROPERTIES CXX_VISIBILITY_PRESET default)
add_dependencies(roof_test ridge gpu_stand_in)

ridge_tests(cli ridge_files nlohmann_json::nlohmann_json SQLite3::SQLite3)
add_dependencies(cli_test ridge)

ridge_tests(tables ridge_files)

ridge_tests(view/text ridge_text)

ridge_tests(view/page ridge_server nlohmann_json::nlohmann_json)
add_dependencies(page_test ridge)

ridge_tests(view/tui nlohmann_json::nlohmann_json)
add_dependencies(tui_test ridge)

ridge_tests(isa ridge_analysis nlohmann_json::nlohmann_json)
add_dependencies(isa_test ridge)

ridge_tests(catalog ridge_analysis)
add_dependencies(catalog_test ridge)
if(TARGET ridge_cuda)
  target_link_libraries(catalog_test PRIVATE ridge_cuda_headers ${CMAKE_DL_LIBS})
else()
  set_source_files_properties(catalog/nvidia_catalog_test.cpp PROPERTIES HEADER_FILE_ONLY ON)
endif()
ridge_tests(import ridge_import)
ridge_tests(view/export ridge_export nlohmann_json::nlohmann_json SQLite3::SQLite3 ZLIB::ZLIB)
add_dependencies(export_test ridge)

add_library(ridge_mongod STATIC mongod/mongod.cpp mongod/process.cpp)
target_link_libraries(ridge_mongod PUBLIC ridge_team ridge_test_support)
add_dependencies(ridge_mongod ridge)
# One test to ctest, as its cases share a server.
add_executable(team_test team/contents_test.cpp team/failures_test.cpp team/privacy_test.cpp
  team/store_test.cpp)
target_link_libraries(team_test PRIVATE ridge_mongod util)
add_test(NAME team_test COMMAND team_test)
set_tests_properties(team_test PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600 COST 100)

ridge_tests(collect ridge_collect ridge_analysis nlohmann_json::nlohmann_json)
# The stand-ins for ROCm's tools are scripts, but the loader still wants libraries to preload.
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_library(empty_library MODULE ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp)
add_dependencies(collect_test ridge empty_library)

ridge_tests(record ridge_import nlohmann_json::nlohmann_json)
add_dependencies(record_test ridge)

ridge_tests(select)

ridge_tests(store ridge_collect ridge_analysis)
add_dependencies(store_test ridge)

add_library(ridge_counting_replay STATIC counting_replay/recorded_streams.cpp
  counting_replay/score.cpp counting_replay/simulation.cpp counting_replay/synthetic_streams.cpp)
target_include_directories(ridge_counting_replay PUBLIC .)
target_link_libraries(ridge_counting_replay PUBLIC ridge_counting ridge_store)
target_compile_options(ridge_counting_replay PRIVATE -O1)
ridge_tests(collectors/counting ridge_counting_replay)

add_executable(traced_program traced_program/program.cpp)
target_compile_options(traced_program PRIVATE -O2 -fomit-frame-pointer)
target_link_libraries(traced_program PRIVATE ridge_core ${CMAKE_DL_LIBS})
add_dependencies(collect_test traced_program)
if(TARGET ridge_cuda)
  target_link_libraries(traced_program PRIVATE ridge_cuda_headers)
  set_source_files_properties(traced_program/program.cpp collect/tracing_test.cpp PROPERTIES
    COMPILE_DEFINITIONS RIDGE_HAS_NVTX)
endif()

add_test(NAME web COMMAND ${PROJECT_SOURCE_DIR}/web/test)
set_tests_properties(web PROPERTIES
  ENVIRONMENT RIDGE_BUILD=${PROJECT_BINARY_DIR} SKIP_RETURN_CODE 77 TIMEOUT 900 COST 100)

add_subdirectory(scripted_rocm)
ridge_tests(collectors/rocm ridge_collect ridge_analysis nlohmann_json::nlohmann_json)
add_dependencies(rocm_test ridge gpu_stand_in scripted_hip_program)

if(CMAKE_CUDA_COMPILER)
  add_subdirectory(scripted_gpu)
  ridge_tests(collectors/cuda ridge_collect ridge_core)
  add_dependencies(cuda_test plans scripted_program)
  target_sources(cuda_test PRIVATE
    ../collectors/cuda/code/conduct.cpp ../collectors/cuda/code/polling.cpp)
  add_subdirectory(gpu)
else()
  message(STATUS "No CUDA compiler: tests/collectors/cuda and tests/gpu are not built")
endif()

if(TARGET vulkan_tour AND TARGET ridge_vulkan)
  add_subdirectory(scripted_vulkan)
  ridge_tests(collectors/vulkan ridge_core nlohmann_json::nlohmann_json)
  target_sources(vulkan_test PRIVATE ../collectors/vulkan/queues/gpu_clock.cpp ../collectors/vulkan/objects/spirv.cpp)
  add_dependencies(vulkan_test ridge vulkan_program vulkan_stand_in vulkan_tour)
  if(TARGET scripted_program)
    target_compile_definitions(vulkan_test PRIVATE RIDGE_HAS_SCRIPTED_GPU)
    add_dependencies(vulkan_test plans scripted_program)
  endif()
endif()
ridge_tests(product ridge_import)
add_dependencies(product_test ridge gpu_stand_in scripted_hip_program)

# These install the build, so they are not among the installed tests.
ridge_tests(install)
target_compile_definitions(install_test PRIVATE
  RIDGE_CMAKE="${CMAKE_COMMAND}" RIDGE_CPACK="${CMAKE_CPACK_COMMAND}")
add_dependencies(install_test man_pages standalone)
