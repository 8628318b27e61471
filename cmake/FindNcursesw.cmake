# Defines Ncursesw::Ncursesw. CMake's FindCurses leaves out tinfo, which the static archive needs.
find_library(Ncursesw_LIBRARY ncursesw)
find_library(Ncursesw_TINFO_LIBRARY NAMES tinfow tinfo)
find_path(Ncursesw_INCLUDE_DIR curses.h)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(Ncursesw
  REQUIRED_VARS Ncursesw_LIBRARY Ncursesw_TINFO_LIBRARY Ncursesw_INCLUDE_DIR)

if(Ncursesw_FOUND AND NOT TARGET Ncursesw::Ncursesw)
  add_library(Ncursesw::Ncursesw UNKNOWN IMPORTED)
  set_target_properties(Ncursesw::Ncursesw PROPERTIES
    IMPORTED_LOCATION ${Ncursesw_LIBRARY}
    INTERFACE_COMPILE_DEFINITIONS "NCURSES_NOMACROS;NCURSES_WIDECHAR=1"
    INTERFACE_INCLUDE_DIRECTORIES ${Ncursesw_INCLUDE_DIR}
    INTERFACE_LINK_LIBRARIES "${Ncursesw_TINFO_LIBRARY};${CMAKE_DL_LIBS}")
endif()
