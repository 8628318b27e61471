// Preloaded by `--locks`, to time the waits for mutexes and condition variables.
//
// Allocators take mutexes too, so nothing on the way of a wait allocates. A thread may be cancelled
// inside a wait, so no frame around one has a destructor.

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdint>
#include <string_view>

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <unistd.h>
#include <unwind.h>

#include "core/background.hpp"
#include "core/tracer.hpp"

namespace ridge::collector {
namespace {

using record::EventKind;

std::atomic<Tracer*> tracer = nullptr;
// The loader's count of libraries when the launcher was last told where they lie.
std::atomic<uint64_t> described_loads = 0;
std::atomic_flag is_describing;
[[gnu::tls_model("initial-exec")]] thread_local bool is_inside = false;

void Start() {
  described_loads = 0;
  is_describing.clear();
  tracer = Tracer::Get();
}

[[gnu::constructor]] void StartNowAndInChildren() {
  Start();
  pthread_atfork(nullptr, nullptr, Start);
}

void DescribeNewLibraries() {
  uint64_t loads = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* library, size_t, void* count) {
        *static_cast<uint64_t*>(count) = library->dlpi_adds;
        return 1;
      },
      &loads);
  if (described_loads == loads) return;
  while (is_describing.test_and_set()) usleep(100);
  if (described_loads != loads) {
    const int maps = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
    static std::array<char, 4096> piece;
    for (ssize_t size = 0; (size = read(maps, piece.data(), piece.size())) > 0;) {
      tracer.load()->AddMappings({piece.data(), static_cast<size_t>(size)});
    }
    close(maps);
    described_loads = loads;
  }
  is_describing.clear();
}

struct Callers {
  uintptr_t first = 0;  // The frames before it are this library's.
  size_t count = 0;
  std::array<uint64_t, Tracer::kMostCallers> addresses;
};

_Unwind_Reason_Code AddCaller(_Unwind_Context* frame, void* data) {
  Callers& callers = *static_cast<Callers*>(data);
  const uintptr_t address = _Unwind_GetIP(frame);
  if (callers.count > 0 || address == callers.first) callers.addresses[callers.count++] = address;
  return callers.count < callers.addresses.size() ? _URC_NO_REASON : _URC_END_OF_STACK;
}

bool IsWanted() {
  if (is_inside || !tracer.load()) return false;
  const int64_t now_ns = Tracer::Now();
  // A wait may last into any later window.
  if (!tracer.load()->Settings().schedule.Meets(now_ns, INT64_MAX)) return false;
  std::array<char, 16> name{};
  prctl(PR_GET_NAME, name.data());
  return std::string_view(name.data()) != kThreadName;
}

// Leaves no mark on the thread: not in errno, and not by acting on a pending cancellation.
template <typename Work>
void Unnoticed(Work work) {
  const int programs_errno = errno;
  int cancel_state = 0;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
  is_inside = true;
  work();
  is_inside = false;
  pthread_setcancelstate(cancel_state, nullptr);
  errno = programs_errno;
}

// The stack is taken first, so that the time for it is not spent with the mutex held.
template <typename Wait>
int Timed(EventKind kind, void* caller, Wait wait) {
  if (!IsWanted()) return wait();
  Callers callers{.first = reinterpret_cast<uintptr_t>(caller)};
  Unnoticed([&] {
    DescribeNewLibraries();
    _Unwind_Backtrace(AddCaller, &callers);
  });
  const int64_t begin_ns = Tracer::Now();
  const int result = wait();
  Unnoticed([&] {
    tracer.load()->AddWait(
        {.begin_ns = begin_ns, .duration_ns = Tracer::Now() - begin_ns, .kind = kind},
        {callers.addresses.data(), callers.count});
  });
  return result;
}

// One of the C library's functions. Other libraries may wait before this one has started.
struct Original {
  const char* name;
  // On x86-64, the first condition variables are still there for old programs, and may be found.
  const char* version = nullptr;
  std::atomic<void*> function = nullptr;

  template <typename... Arguments>
  int operator()(Arguments... arguments) {
    if (!function && version) function = dlvsym(RTLD_NEXT, name, version);
    if (!function) function = dlsym(RTLD_NEXT, name);
    return reinterpret_cast<int (*)(Arguments...)>(function.load())(arguments...);
  }
};

template <typename... Arguments>
int Lock(Original& original, void* caller, pthread_mutex_t* mutex, Arguments... arguments) {
  if (const int result = pthread_mutex_trylock(mutex); result != EBUSY) return result;
  return Timed(EventKind::kLockWait, caller, [&] { return original(mutex, arguments...); });
}

template <typename... Arguments>
int Await(Original& original, void* caller, Arguments... arguments) {
  return Timed(EventKind::kConditionWait, caller, [&] { return original(arguments...); });
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

int pthread_mutex_lock(pthread_mutex_t* mutex) noexcept {
  static Original original{"pthread_mutex_lock"};
  return Lock(original, __builtin_return_address(0), mutex);
}

int pthread_mutex_timedlock(pthread_mutex_t* mutex, const timespec* until) noexcept {
  static Original original{"pthread_mutex_timedlock"};
  return Lock(original, __builtin_return_address(0), mutex, until);
}

int pthread_mutex_clocklock(pthread_mutex_t* mutex, clockid_t clock,
                            const timespec* until) noexcept {
  static Original original{"pthread_mutex_clocklock"};
  return Lock(original, __builtin_return_address(0), mutex, clock, until);
}

int pthread_cond_wait(pthread_cond_t* condition, pthread_mutex_t* mutex) {
  static Original original{"pthread_cond_wait", "GLIBC_2.3.2"};
  return Await(original, __builtin_return_address(0), condition, mutex);
}

int pthread_cond_timedwait(pthread_cond_t* condition, pthread_mutex_t* mutex,
                           const timespec* until) {
  static Original original{"pthread_cond_timedwait", "GLIBC_2.3.2"};
  return Await(original, __builtin_return_address(0), condition, mutex, until);
}

int pthread_cond_clockwait(pthread_cond_t* condition, pthread_mutex_t* mutex, clockid_t clock,
                           const timespec* until) {
  static Original original{"pthread_cond_clockwait"};
  return Await(original, __builtin_return_address(0), condition, mutex, clock, until);
}
}
#pragma GCC visibility pop

}  // namespace ridge::collector
