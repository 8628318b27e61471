#include "core/sites/loaded_files.hpp"

#include <filesystem>
#include <span>

#include <link.h>

namespace ridge::collector {
namespace {

// Until `visit` returns true.
template <typename Visit>
void ForEachFile(Visit visit) {
  dl_iterate_phdr([](dl_phdr_info* file, size_t,
                     void* data) -> int { return (*static_cast<Visit*>(data))(*file); },
                  &visit);
}

}  // namespace

CodeAddress Locate(uint64_t address) {
  CodeAddress found;
  ForEachFile([&](const dl_phdr_info& file) {
    for (const ElfW(Phdr) & segment : std::span(file.dlpi_phdr, file.dlpi_phnum)) {
      if (segment.p_type == PT_LOAD && address - file.dlpi_addr - segment.p_vaddr < segment.p_memsz)
        found = {*file.dlpi_name ? file.dlpi_name : "/proc/self/exe", address - file.dlpi_addr};
    }
    return !found.path.empty();
  });
  // The launcher reads it later, and from another folder.
  std::error_code error;
  if (found.path == "/proc/self/exe") found.path = std::filesystem::read_symlink(found.path, error);
  if (!found.path.empty()) found.path = std::filesystem::absolute(found.path, error);
  return found;
}

std::string LoadedPathOf(std::string_view name) {
  std::string found;
  ForEachFile([&](const dl_phdr_info& file) {
    const std::string_view path = file.dlpi_name;
    if (path.substr(path.rfind('/') + 1) == name) found = path;
    return !found.empty();
  });
  return found;
}

}  // namespace ridge::collector
