# Defines Libevent::Libevent: its HTTP server, threads and core. Debian ships no CMake package for it.
find_library(Libevent_HTTP_LIBRARY event_extra)
find_library(Libevent_THREADS_LIBRARY event_pthreads)
find_library(Libevent_CORE_LIBRARY event_core)
find_path(Libevent_INCLUDE_DIR event2/http.h)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(Libevent REQUIRED_VARS
  Libevent_HTTP_LIBRARY Libevent_THREADS_LIBRARY Libevent_CORE_LIBRARY Libevent_INCLUDE_DIR)

if(Libevent_FOUND AND NOT TARGET Libevent::Libevent)
  add_library(Libevent::Libevent INTERFACE IMPORTED)
  target_include_directories(Libevent::Libevent INTERFACE ${Libevent_INCLUDE_DIR})
  target_link_libraries(Libevent::Libevent INTERFACE
    ${Libevent_HTTP_LIBRARY} ${Libevent_THREADS_LIBRARY} ${Libevent_CORE_LIBRARY})
endif()
