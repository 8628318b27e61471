#pragma once

#include <sys/syscall.h>
#include <unistd.h>

namespace ridge {

// The kernel's number for the calling thread. glibc has gettid only from 2.30.
inline pid_t ThreadId() { return static_cast<pid_t>(syscall(SYS_gettid)); }

}  // namespace ridge
