# The layout below the prefix is fixed, as `ridge` finds its libraries from its own place.
set(MOD_INSTALL_PATH share/ridge/modulefiles CACHE STRING
  "Folder for the Lmod modulefile, absolute or below the prefix")
option(TEST_FROM_INSTALL "Install the tests too, to run against the installed copy" OFF)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME program)
set(packaging ${PROJECT_SOURCE_DIR}/packaging)

install(TARGETS ridge RUNTIME DESTINATION bin)
install(FILES ${PROJECT_BINARY_DIR}/rocprof-compute DESTINATION bin)
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/ridge DESTINATION lib)
if(RIDGE_BUNDLE_FROM)
  install(CODE "set(bundled_prefix [[${RIDGE_BUNDLE_FROM}]])
    set(strip [[${CMAKE_STRIP}]])")
  install(SCRIPT ${packaging}/BundleLibraries.cmake)
endif()

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME support)
add_custom_command(OUTPUT man1/ridge.1 COMMAND ridge --write-man-pages man1 DEPENDS ridge)
add_custom_target(man_pages ALL DEPENDS man1/ridge.1)
install(DIRECTORY ${PROJECT_BINARY_DIR}/man1 DESTINATION share/man)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION share/doc/ridge)
install(DIRECTORY docs DESTINATION share/doc/ridge)
install(DIRECTORY examples/workloads DESTINATION share/doc/ridge/examples)

foreach(name ridge rocprof-compute)
  install(FILES ${packaging}/ridge.bash DESTINATION share/bash-completion/completions RENAME ${name})
endforeach()
# The first is zsh's own place for them, and the second Debian's.
foreach(folder site-functions vendor-completions)
  install(FILES ${packaging}/ridge.zsh DESTINATION share/zsh/${folder} RENAME _ridge)
endforeach()

install(CODE "
  set(version ${PROJECT_VERSION})
  set(module_folder [[${MOD_INSTALL_PATH}]])
  set(scratch [[${PROJECT_BINARY_DIR}/modulefile]])")
install(SCRIPT ${packaging}/InstallModulefile.cmake)

include(${packaging}/InstallTests.cmake)
include(${packaging}/Standalone.cmake)
include(${packaging}/Packages.cmake)
