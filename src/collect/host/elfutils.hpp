#pragma once

#include <filesystem>
#include <string>

#include <elfutils/libdwfl.h>

#include "base/shared_library.hpp"

namespace ridge::collect {

// Why libdw cannot be loaded; empty if it can.
const std::string& ElfutilsProblem();

// Loaded on first use, so that Ridge starts as fast, and runs, without it.
struct Elfutils {
  // Only if there is no problem.
  static const Elfutils& Get();
  // Null if there is one, or the file cannot be read. No descriptor stays open.
  static Elf* Open(const std::filesystem::path& path);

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
  RIDGE_FUNCTION(dwfl_begin);
  RIDGE_FUNCTION(dwfl_end);
  RIDGE_FUNCTION(dwfl_report_module);
  RIDGE_FUNCTION(dwfl_attach_state);
  RIDGE_FUNCTION(dwfl_thread_state_registers);
  RIDGE_FUNCTION(dwfl_thread_state_register_pc);
  RIDGE_FUNCTION(dwfl_getthread_frames);
  RIDGE_FUNCTION(dwfl_frame_pc);
  RIDGE_FUNCTION(dwarf_begin_elf);
  RIDGE_FUNCTION(dwarf_end);
  RIDGE_FUNCTION(dwarf_get_units);
  RIDGE_FUNCTION(dwarf_ranges);
  RIDGE_FUNCTION(dwarf_child);
  RIDGE_FUNCTION(dwarf_siblingof);
  RIDGE_FUNCTION(dwarf_tag);
  RIDGE_FUNCTION(dwarf_attr_integrate);
  RIDGE_FUNCTION(dwarf_formstring);
  RIDGE_FUNCTION(dwarf_formudata);
  RIDGE_FUNCTION(dwarf_getsrc_die);
  RIDGE_FUNCTION(dwarf_getsrcfiles);
  RIDGE_FUNCTION(dwarf_filesrc);
  RIDGE_FUNCTION(dwarf_linesrc);
  RIDGE_FUNCTION(dwarf_lineno);
#undef RIDGE_FUNCTION
};

}  // namespace ridge::collect
