# ridge_add_page(TARGET): bundles web/ and compiles the result into TARGET. Where npm is missing or
# cannot install the packages, the page is empty, and only the commands that need it fail.
function(ridge_add_page target)
  set(web ${PROJECT_SOURCE_DIR}/web)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/built_in_page.cpp)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${web}/package-lock.json)
  execute_process(COMMAND ${web}/install --omit=dev RESULT_VARIABLE failed ERROR_VARIABLE reason)
  if(failed)
    message(WARNING "Ridge will have no web page. Configure again once this is cured: ${reason}")
    set(source ${CMAKE_CURRENT_BINARY_DIR}/no_page.cpp)
    file(CONFIGURE OUTPUT ${source} CONTENT "#include \"view/page/built_in_page.hpp\"
std::string_view ridge::BuiltInPage() { return {}; }
")
  else()
    file(GLOB_RECURSE page_files CONFIGURE_DEPENDS ${web}/src/*)
    add_custom_command(OUTPUT ${source} COMMAND node ${web}/bundle.js ${source}
      DEPENDS ${page_files} ${web}/bundle.js ${web}/package-lock.json)
  endif()
  target_sources(${target} PRIVATE ${source})
endfunction()
