# conda-forge has some libraries only as shared ones, so an install from there takes them along.
if(DEFINED ENV{CONDA_PREFIX} AND CMAKE_CXX_COMPILER MATCHES "-conda-linux-")
  set(conda_prefix $ENV{CONDA_PREFIX})
endif()
set(RIDGE_BUNDLE_FROM "${conda_prefix}" CACHE PATH "A prefix whose shared libraries are installed too")

# Static archives are preferred, so that the executable can be copied to another machine.
set(CMAKE_FIND_LIBRARY_SUFFIXES .a .so)
find_package(Libevent REQUIRED)
find_package(Ncursesw REQUIRED)
find_package(Pcre2 REQUIRED)
find_package(RE2 REQUIRED)
find_package(SQLite3 REQUIRED)
if(NOT TARGET SQLite3::SQLite3) # Older CMake has only the name that newer ones deprecate.
  add_library(SQLite3::SQLite3 ALIAS SQLite::SQLite3)
endif()
find_package(YamlCpp REQUIRED)
find_package(ZLIB REQUIRED)
find_package(Zstd REQUIRED)
set(CMAKE_FIND_LIBRARY_SUFFIXES .so .a)

find_package(CLI11 REQUIRED)
find_package(Elfutils REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Protozero REQUIRED)
find_package(RapidJSON REQUIRED)
find_package(Threads REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(XxHash REQUIRED)

# toml++ and fmt are packaged as shared libraries only; Ridge compiles each once from its headers.
foreach(library fmt::fmt tomlplusplus::tomlplusplus)
  string(REGEX REPLACE "::.*" "" name ${library})
  add_library(${name}_headers INTERFACE)
  target_include_directories(${name}_headers SYSTEM INTERFACE
    $<TARGET_PROPERTY:${library},INTERFACE_INCLUDE_DIRECTORIES>)
endforeach()
if(fmt_VERSION VERSION_GREATER_EQUAL 12)
  # It deprecates the only way in which fmt 9 gives a checked pattern's text.
  target_compile_definitions(fmt_headers INTERFACE FMT_DEPRECATED=)
endif()
