#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <dlfcn.h>

// The program and the libraries of this process.
namespace ridge::collector {

struct CodeAddress {
  std::string path;      // Empty for generated code.
  uint64_t address = 0;  // As the file has it.
};

CodeAddress Locate(uint64_t address);

// The path of the library with this base name; empty if it is not loaded.
std::string LoadedPathOf(std::string_view name);

// Returns whether `library`, a handle for dlsym, has the symbol.
template <typename Pointer>
bool FindSymbol(void* library, const char* symbol, Pointer& pointer) {
  pointer = reinterpret_cast<Pointer>(dlsym(library, symbol));
  return pointer != nullptr;
}

}  // namespace ridge::collector
