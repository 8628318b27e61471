# Puts the test programs and their data into libexec/ridge, in the shape of a checkout and its build
# folder, with links to the installed program in place of the built one.
if(NOT RIDGE_BUILD_TESTS)
  return()
endif()
set(component COMPONENT tests)
if(NOT TEST_FROM_INSTALL)
  list(APPEND component EXCLUDE_FROM_ALL)
endif()

set(root libexec/ridge)
install(DIRECTORY catalog docs examples scripts tests DESTINATION ${root} ${component}
  USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)
install(FILES web/src/model.ts DESTINATION ${root}/web/src ${component})
install(FILES README.md CHANGELOG.md LICENSE DESTINATION ${root} ${component})
install(DIRECTORY ${PROJECT_BINARY_DIR}/tests ${PROJECT_BINARY_DIR}/examples
  DESTINATION ${root}/build ${component} USE_SOURCE_PERMISSIONS
  PATTERN CMakeFiles EXCLUDE PATTERN *.cmake EXCLUDE PATTERN *.a EXCLUDE PATTERN install_test EXCLUDE)

set(stage ${PROJECT_BINARY_DIR}/installed_tests)
file(MAKE_DIRECTORY ${stage}/build)
foreach(target bin/ridge bin/rocprof-compute lib)
  cmake_path(GET target FILENAME name)
  file(CREATE_LINK ../../../${target} ${stage}/build/${name} SYMBOLIC)
endforeach()
get_property(test_programs GLOBAL PROPERTY RIDGE_TEST_PROGRAMS)
list(REMOVE_ITEM test_programs install_test)
list(TRANSFORM test_programs REPLACE ".+" "add_test(\\0 env RIDGE_TREE=. build/tests/\\0)\n")
file(WRITE ${stage}/CTestTestfile.cmake ${test_programs})
install(DIRECTORY ${stage}/ DESTINATION ${root} ${component})
