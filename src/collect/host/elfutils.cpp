#include "collect/host/elfutils.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "base/error.hpp"

namespace ridge::collect {

const Elfutils& Elfutils::Get() {
  static const Elfutils kApi;
  return kApi;
}

Elf* Elfutils::Open(const std::filesystem::path& path) {
  std::error_code error;
  if (!ElfutilsProblem().empty() || !std::filesystem::is_regular_file(path, error)) return nullptr;
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return nullptr;
  Elf* elf = Get().elf_begin(descriptor, ELF_C_READ_MMAP, nullptr);
  Get().elf_cntl(elf, ELF_C_FDREAD);
  close(descriptor);
  return elf;
}

const std::string& ElfutilsProblem() {
  static const std::string kProblem = []() -> std::string {
    try {
      Elfutils::Get().elf_version(EV_CURRENT);
      return "";
    } catch (const Error& error) {
      return error.what();
    }
  }();
  return kProblem;
}

}  // namespace ridge::collect
