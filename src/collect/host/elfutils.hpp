#pragma once

#include <filesystem>

#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>
#include <gelf.h>

#include "base/shared_library.hpp"

namespace ridge::collect {

// Loaded on first use, so that Ridge starts as fast, and runs, without it.
struct Elfutils {
  // Throws Error, unless ElfutilsProblem is empty.
  static const Elfutils& Get();

  const SharedLibrary library{{"libdw.so.1"}};

  template <typename Function>
  Function* Find(const char* name) const {
    Function* function = nullptr;
    library.Bind(name, function);
    return function;
  }
#define RIDGE_FUNCTION(name) decltype(::name)* const name = Find<decltype(::name)>(#name)
  RIDGE_FUNCTION(elf_version);
  RIDGE_FUNCTION(elf_begin);
  RIDGE_FUNCTION(elf_cntl);
  RIDGE_FUNCTION(elf_end);
  RIDGE_FUNCTION(elf_nextscn);
  RIDGE_FUNCTION(elf_getdata);
  RIDGE_FUNCTION(elf_strptr);
  RIDGE_FUNCTION(gelf_getphdr);
  RIDGE_FUNCTION(gelf_getshdr);
  RIDGE_FUNCTION(gelf_getsym);
  RIDGE_FUNCTION(dwelf_elf_gnu_build_id);
  RIDGE_FUNCTION(dwfl_begin);
  RIDGE_FUNCTION(dwfl_end);
  RIDGE_FUNCTION(dwfl_report_module);
  RIDGE_FUNCTION(dwfl_attach_state);
  RIDGE_FUNCTION(dwfl_thread_state_registers);
  RIDGE_FUNCTION(dwfl_thread_state_register_pc);
  RIDGE_FUNCTION(dwfl_getthread_frames);
  RIDGE_FUNCTION(dwfl_frame_pc);
#undef RIDGE_FUNCTION
};

// Null if it cannot be read. The caller ends it.
Elf* OpenElf(const std::filesystem::path& path);

}  // namespace ridge::collect
