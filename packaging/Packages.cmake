# `cpack --config build/CPackConfig.cmake` makes the archive and the Debian package.
set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_NAME ridge)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "GPU performance profiler for NVIDIA, AMD and Vulkan")
set(CPACK_PACKAGE_DESCRIPTION
  "Says which kernel is slow, why, what to change and whether the change helped.")
set(CPACK_PACKAGE_CONTACT "The Ridge project")
set(CPACK_PACKAGE_FILE_NAME ridge-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libmongoc-1.0-0 | libmongoc-1.0-0t64, libdw1 | libdw1t64, llvm")
include(CPack)
