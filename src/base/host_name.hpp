#pragma once

#include <string>

#include <sys/utsname.h>

namespace ridge {

inline std::string HostName() {
  utsname system{};
  uname(&system);
  return system.nodename;
}

}  // namespace ridge
