# Runs at install time, when the prefix is known. Needs `version`, `module_folder` and `scratch`.
cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_PREFIX NORMALIZE OUTPUT_VARIABLE prefix)
if(IS_ABSOLUTE "${module_folder}")
  set(module_prefix "[==[${prefix}]==]")
else()
  # Below the prefix it moves with it, so it goes by its own place.
  file(RELATIVE_PATH way_up "${prefix}/${module_folder}/ridge" "${prefix}")
  set(module_prefix "pathJoin(myFileName():match('.*/'), '${way_up}')")
  set(module_folder "${prefix}/${module_folder}")
endif()
configure_file("${CMAKE_CURRENT_LIST_DIR}/modulefile.lua.in" "${scratch}/${version}.lua" @ONLY)
file(INSTALL "${scratch}/${version}.lua" DESTINATION "${module_folder}/ridge")
