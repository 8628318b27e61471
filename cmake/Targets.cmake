# Compiler settings that every target of ours links to.
add_library(ridge_options INTERFACE)
target_include_directories(ridge_options INTERFACE ${PROJECT_SOURCE_DIR}/src)
target_compile_options(ridge_options INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow;-Wno-missing-field-initializers>"
  "$<$<COMPILE_LANGUAGE:CXX>:-ffunction-sections;-fdata-sections>"
  # GCC 12 reports overlapping copies in std::string's operator+ that cannot happen (bug 105329).
  "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-restrict>"
  "$<$<AND:$<COMPILE_LANGUAGE:CXX>,$<BOOL:${RIDGE_WERROR}>>:-Werror>")

# Link flags for a file that must load on a machine with another C++ runtime, or none.
add_library(ridge_self_contained INTERFACE)
target_link_options(ridge_self_contained INTERFACE -static-libstdc++ -static-libgcc LINKER:--gc-sections)

# ridge_layer([PATH/]NAME LIBRARIES...): the library ridge_NAME, from every source in that folder.
function(ridge_layer folder)
  cmake_path(GET folder FILENAME name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(ridge_${name} STATIC ${sources})
  target_link_libraries(ridge_${name} PUBLIC ridge_options ${ARGN})
endfunction()
