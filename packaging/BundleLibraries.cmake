# Runs at install time. Copies the shared libraries that Ridge needs from `bundled_prefix` into
# lib/ridge/bundled, and has every installed file look there and nowhere else.
find_program(patchelf patchelf HINTS "${bundled_prefix}/bin" REQUIRED)
find_program(perl perl HINTS "${bundled_prefix}/bin" REQUIRED)
set(prefix "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}")
set(bundled "${prefix}/lib/ridge/bundled")
file(GLOB modules "${prefix}/lib/ridge/*.so")

# conda's C++ runtime has debug data, which is most of the size of every file that links it.
function(strip_debug_data)
  execute_process(COMMAND "${strip}" --strip-debug ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

function(look_in search_path)
  execute_process(COMMAND "${patchelf}" --force-rpath --set-rpath "${search_path}" ${ARGN}
    COMMAND_ERROR_IS_FATAL ANY)
endfunction()

strip_debug_data("${prefix}/bin/ridge" ${modules})
look_in("${bundled_prefix}/lib" "${prefix}/bin/ridge" ${modules})
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES "${prefix}/bin/ridge" MODULES ${modules}
  RESOLVED_DEPENDENCIES_VAR libraries CONFLICTING_DEPENDENCIES_PREFIX unused)

file(MAKE_DIRECTORY "${bundled}")
foreach(library IN LISTS libraries)
  cmake_path(IS_PREFIX bundled_prefix "${library}" NORMALIZE is_bundled)
  if(is_bundled)
    cmake_path(GET library FILENAME name)
    file(REAL_PATH "${library}" library)
    file(COPY_FILE "${library}" "${bundled}/${name}")
    file(CHMOD "${bundled}/${name}" PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
    strip_debug_data("${bundled}/${name}")
    look_in("$ORIGIN" "${bundled}/${name}")
  endif()
endforeach()
look_in("$ORIGIN/../lib/ridge/bundled" "${prefix}/bin/ridge")
look_in("$ORIGIN/bundled" ${modules})

foreach(terminal alacritty foot linux putty putty-256color screen screen-256color
    screen.xterm-256color tmux tmux-256color vt100 vt220 xterm xterm-256color)
  file(GLOB descriptions RELATIVE "${bundled_prefix}/share" "${bundled_prefix}/share/terminfo/*/${terminal}")
  foreach(name IN LISTS descriptions)
    configure_file("${bundled_prefix}/share/${name}" "${prefix}/lib/ridge/${name}" COPYONLY)
  endforeach()
endforeach()

# conda writes its prefix into libraries. /usr takes its place, padded so that nothing moves.
file(GLOB copies "${bundled}/*" "${prefix}/lib/ridge/terminfo/*/*")
set(ENV{PREFIX} "${bundled_prefix}")
execute_process(COMMAND "${perl}" -0 -i -pe [[
    my $length = length;
    s|\Q$ENV{PREFIX}\E|/usr|g;
    $_ .= "\0" x ($length - length);
  ]] "${prefix}/bin/ridge" ${modules} ${copies} COMMAND_ERROR_IS_FATAL ANY)
