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
ridge_fuzzer(import_fuzzer ridge_team ridge_test_support)
ridge_fuzzer(isa_fuzzer ridge_files ridge_text)
ridge_fuzzer(record_fuzzer ridge_files ridge_text ridge_test_support)
ridge_fuzzer(trace_fuzzer ridge_analysis ridge_test_support)

if(RIDGE_FUZZ)
  # RapidJSON 1.1.0 adds to a null pointer to see whether its empty stack is full.
  set_source_files_properties(
    ../src/base/json_writer.cpp
    ../src/import/json_records.cpp
    ../src/import/totals/hatchet_reader.cpp
    ../src/import/traces/chrome_items.cpp
    ../src/python/layout.cpp
    ../src/store/native/layout.cpp
    ../src/view/files/roofline_svg.cpp
    TARGET_DIRECTORY ridge_import
    PROPERTIES COMPILE_OPTIONS -fno-sanitize=pointer-overflow)
endif()
