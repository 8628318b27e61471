# Every build compiles the fuzzers, so that they stay current. The `fuzz` preset links them too.
function(ridge_fuzzer name)
  add_library(${name}_objects OBJECT ${name}.cpp)
  target_link_libraries(${name}_objects PUBLIC ${ARGN})
  if(RIDGE_FUZZ)
    add_executable(${name})
    target_link_libraries(${name} PRIVATE ${name}_objects -fsanitize=fuzzer)
  endif()
endfunction()

ridge_fuzzer(formula_fuzzer ridge_metrics)
ridge_fuzzer(import_fuzzer ridge_import ridge_test_support)
