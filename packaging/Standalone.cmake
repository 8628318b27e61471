# The target `standalone`: standalone/ridge, one file that carries the installed program.
option(STANDALONEBINARY "Also build standalone/ridge, one file that carries its collectors" OFF)
set(STANDALONEBINARY_EXTRACT_DIR "" CACHE PATH "Where that file unpacks; the user's cache if empty")

set(folder ${PROJECT_BINARY_DIR}/standalone)
add_custom_command(OUTPUT ${folder}/payload.cpp
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${folder}/payload
  COMMAND ${CMAKE_COMMAND} -E env --unset=DESTDIR
    ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --component program --prefix ${folder}/payload
    > ${folder}/install.log
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${folder}/payload -DOUTPUT=${folder}/payload.cpp
    -P ${CMAKE_CURRENT_LIST_DIR}/EmbedPayload.cmake
  DEPENDS ridge ${CMAKE_CURRENT_LIST_DIR}/EmbedPayload.cmake
    $<$<TARGET_EXISTS:plans>:plans> $<TARGET_PROPERTY:ridge,MANUALLY_ADDED_DEPENDENCIES>)

add_executable(standalone src/standalone/main.cpp src/standalone/unpack.cpp ${folder}/payload.cpp)
target_link_libraries(standalone PRIVATE ridge_base ridge_self_contained)
set_source_files_properties(src/standalone/main.cpp PROPERTIES
  COMPILE_DEFINITIONS RIDGE_EXTRACT_DIR="${STANDALONEBINARY_EXTRACT_DIR}")
set_target_properties(standalone PROPERTIES OUTPUT_NAME ridge RUNTIME_OUTPUT_DIRECTORY ${folder})
if(RIDGE_BUNDLE_FROM)
  # conda's compiler writes its prefix into everything that it links.
  add_custom_command(TARGET standalone POST_BUILD
    COMMAND patchelf --set-rpath / $<TARGET_FILE:standalone>
    COMMAND patchelf --remove-rpath $<TARGET_FILE:standalone>)
endif()
if(NOT STANDALONEBINARY AND NOT RIDGE_BUILD_TESTS)
  set_target_properties(standalone PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
