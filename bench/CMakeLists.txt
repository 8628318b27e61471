find_package(benchmark REQUIRED)

add_executable(bare_parse bare_parse.cpp)
target_link_libraries(bare_parse PRIVATE ridge_import ridge_self_contained benchmark::benchmark)

add_executable(import_benchmark import_benchmark.cpp)
target_link_libraries(import_benchmark PRIVATE ridge_import ridge_test_support benchmark::benchmark_main)

add_executable(classing classing.cpp)
target_link_libraries(classing PRIVATE ridge_store)

add_executable(counting counting.cpp)
target_link_libraries(counting PRIVATE ridge_counting_replay)

add_executable(database_import database_import.cpp)
target_link_libraries(database_import PRIVATE ridge_mongod)

add_executable(synthetic_job synthetic_job.cpp)
target_link_libraries(synthetic_job PRIVATE ridge_test_support)

add_executable(synthetic_trace synthetic_trace.cpp)
target_link_libraries(synthetic_trace PRIVATE ridge_test_support)

add_executable(synthetic_profile synthetic_profile.cpp)
target_link_libraries(synthetic_profile PRIVATE ridge_test_support)

add_executable(timeline_windows timeline_windows.cpp)
target_link_libraries(timeline_windows PRIVATE ridge_export)

if(CMAKE_CUDA_COMPILER)
  add_executable(slowdown slowdown.cu)
endif()
