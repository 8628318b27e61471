#include "base/shared_library.hpp"

#include <dlfcn.h>

#include "base/error.hpp"

namespace ridge {

SharedLibrary::SharedLibrary(const std::vector<std::string>& files) {
  std::string first_reason;
  for (const std::string& file : files) {
    file_ = file;
    handle_ = dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL);
    if (handle_) return;
    if (first_reason.empty()) first_reason = dlerror();
  }
  throw Error("{}", first_reason);
}

void* SharedLibrary::Find(const char* name) const {
  void* address = dlsym(handle_, name);
  if (!address) throw Error("{} is too old: it lacks {}", file_, name);
  return address;
}

}  // namespace ridge
