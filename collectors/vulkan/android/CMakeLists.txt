# The Vulkan layer alone, for systems that cannot have the rest of Ridge. See docs/vulkan.md.
cmake_minimum_required(VERSION 3.22)
project(RidgeLayer LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
cmake_path(SET root NORMALIZE ${PROJECT_SOURCE_DIR}/../../..)
list(APPEND CMAKE_MODULE_PATH ${root}/cmake)

set(CMAKE_FIND_LIBRARY_SUFFIXES .a .so)
foreach(package fmt Pcre2 Protozero XxHash Zstd)
  find_package(${package} REQUIRED)
endforeach()

# What the layer uses of the other folders.
set(sources
  collectors/core/guest.cpp collectors/core/ranges.cpp
  collectors/core/recorder.cpp
  collectors/core/replay_guard.cpp collectors/core/selector.cpp collectors/core/threads.cpp
  collectors/core/tracer.cpp
  src/base/file.cpp src/base/format.cpp src/base/job_rank.cpp src/base/process_mark.cpp
  src/base/shared_library.cpp src/base/sidecar.cpp src/base/terminal_text.cpp src/base/text.cpp
  src/base/transient_path.cpp
  src/select/dispatch_ids.cpp src/select/expression.cpp src/select/kernel_pattern.cpp
  src/select/kernel_symbol.cpp src/select/launch_spec.cpp
  src/record/chunk_file.cpp src/record/device_model.cpp src/record/hash.cpp src/record/session.cpp
  src/record/spool.cpp
  collectors/counting/ledger.cpp collectors/counting/policy.cpp collectors/counting/tally.cpp
  src/base/statistics.cpp src/select/launch_anchors.cpp src/select/launch_classifier.cpp)
list(TRANSFORM sources PREPEND ${root})
add_library(ridge_core STATIC ${sources})
target_include_directories(ridge_core PUBLIC ${root}/src ${root}/collectors
  $<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(ridge_core PUBLIC Pcre2::Pcre2 Protozero::Protozero XxHash::XxHash Zstd::Zstd)

if(ANDROID)
  target_compile_definitions(ridge_core PRIVATE "program_invocation_short_name=getprogname()")
endif()

add_library(ridge_self_contained INTERFACE)
target_link_options(ridge_self_contained INTERFACE -static-libstdc++ LINKER:--no-undefined)

add_subdirectory(.. layer)
