// A program with planted faults, for `ridge trace` to find. Usage: traced_program SCENE
// [ARGUMENT...] It is optimised and has no frame pointers, as real programs are.

#include <array>
#include <atomic>
#include <cerrno>
#include <condition_variable>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef RIDGE_HAS_NVTX
#include <nvtx3/nvToolsExt.h>
#endif

#include "core/ranges.hpp"
#include "core/tracer.hpp"

// Weak, so that the program needs no ROCm to link.
#pragma GCC visibility push(default)
extern "C" {
[[gnu::weak]] int roctxRangePushA(const char* name);
[[gnu::weak]] int roctxRangePop();
[[gnu::weak]] void roctxMarkA(const char* name);
[[gnu::weak]] int roctxProfilerPause(uint64_t thread);
[[gnu::weak]] int roctxProfilerResume(uint64_t thread);
}
#pragma GCC visibility pop

using namespace std::chrono_literals;
using Arguments = char**;

// Not inlined or cloned, so that stacks have them by these names.
#define PLANTED extern "C" [[gnu::noinline, gnu::used]]

std::atomic<int> after_call;  // Keeps a call from becoming a jump.

[[gnu::always_inline]] inline void Compute(int milliseconds) {
  const std::clock_t end = std::clock() + milliseconds * (CLOCKS_PER_SEC / 1000);
  for (volatile uint64_t sum = 0; std::clock() < end;) {
    for (int i = 0; i < 200'000; ++i) sum = sum + i;
  }
}

PLANTED void HotSpot() { Compute(300); }
PLANTED void WarmSpot() { Compute(100); }
PLANTED void Solve() {
  HotSpot();
  WarmSpot();
  ++after_call;
}

PLANTED void Contend(std::mutex& mutex) {
  const std::lock_guard lock(mutex);
  ++after_call;
}

PLANTED void AwaitNothing(std::mutex& mutex) {
  std::unique_lock lock(mutex);
  std::condition_variable().wait_for(lock, 30ms, [] { return false; });
}

namespace {

void Range(const std::string& name, std::chrono::milliseconds length) {
  roctxRangePushA(name.c_str());
  std::this_thread::sleep_for(length);
  roctxRangePop();
}

void Hot(Arguments /*none*/) {
  Solve();
  std::this_thread::sleep_for(100ms);
}

// One wait of 200 ms, among a thousand locks that nobody else holds.
void Lock(Arguments /*none*/) {
  std::mutex mutex;
  for (int i = 0; i < 1000; ++i) Contend(mutex);
  mutex.lock();
  std::atomic<bool> has_started = false;
  std::thread waiter([&] {
    has_started = true;
    Contend(mutex);
  });
  while (!has_started) std::this_thread::sleep_for(1ms);
  std::this_thread::sleep_for(200ms);
  mutex.unlock();
  waiter.join();
  AwaitNothing(mutex);
}

void Cancel(Arguments /*none*/) {
  static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
  pthread_t thread{};
  const auto wait = [](void*) -> void* {
    pthread_mutex_lock(&mutex);
    for (;;) pthread_cond_wait(&never, &mutex);
  };
  pthread_create(&thread, nullptr, wait, nullptr);
  pthread_cancel(thread);
  void* result = nullptr;
  pthread_join(thread, &result);
  std::puts(result == PTHREAD_CANCELED ? "cancelled" : "returned");
}

// Steps of 10 ms, of which the fourth takes 300 ms more if a second argument is given.
void Steps(Arguments arguments) {
  for (int step = 0; step < std::stoi(arguments[0]); ++step) {
    Range("step " + std::to_string(step), step == 3 && arguments[1] ? 310ms : 10ms);
  }
}

void Flood(Arguments arguments) {
  if (!roctxRangePushA) return;  // It is not being traced.
  for (int i = std::stoi(arguments[0]); i > 0; --i) {
    roctxRangePushA("tiny");
    roctxRangePop();
  }
}

// Stands for a launcher that the machine has no time for.
void Unheard(Arguments /*none*/) {
  roctxMarkA("mark");
  kill(getppid(), SIGSTOP);
  for (int i = 1; i < 200'000; ++i) roctxMarkA("mark");
  kill(getppid(), SIGCONT);
}

void Killed(Arguments /*none*/) {
  Range("closed", 0ms);
  roctxRangePushA("open");
  raise(SIGKILL);
}

void Fork(Arguments /*none*/) {
  roctxRangePushA("parent");
  if (fork() == 0) {
    Range("child", 0ms);
    roctxRangePop();
    _exit(0);
  }
  wait(nullptr);
  roctxRangePop();
}

void StartAndStop(Arguments /*none*/) {
  Range("before", 0ms);
  for (int i = 0; i < 2; ++i) {
    roctxProfilerResume(0);
    Range("wanted", 0ms);
    roctxProfilerPause(0);
    Range("after", 100ms);
  }
}

// Runs until the file exists.
void Linger(Arguments arguments) {
  Range("early", 0ms);
  for (int i = 0; i < 6000 && !std::filesystem::exists(arguments[0]); ++i) Range("waiting", 10ms);
  Range("late", 0ms);
}

// Prints its peak in KiB, and ends before a sanitizer can add to that.
void Memory(Arguments /*none*/) {
  const std::vector<char> block(size_t{200} << 20, 1);
  std::this_thread::sleep_for(700ms);
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  std::printf("%ld\n", usage.ru_maxrss * *static_cast<const volatile char*>(&block.back()));
  std::fflush(stdout);
  _exit(0);
}

// Stands in for a GPU's collector. "first" is launched three times inside "chosen" on GPU 0, and
// "second" twice outside it on GPU 1.
void Gpu(Arguments /*none*/) {
  using namespace ridge::collector;
  using ridge::record::EventKind;
  Tracer& tracer = *Tracer::Get();
  tracer.AddDevice({0, "nvidia", "sm_90", "H100"});
  const uint32_t memory = tracer.GpuCounter(0, "memory in use", "bytes");
  auto launch = [&, flow = uint64_t{0}](const char* symbol, int gpu) mutable {
    const int64_t now_ns = Tracer::Now();
    tracer.Add({now_ns, 100, ++flow, 0, tracer.ThisThread(), tracer.Name("launch"), 0, 0,
                EventKind::kCall});
    tracer.Add({now_ns + 200, 5000, flow, 0, tracer.Queue(gpu, 1), tracer.Name(symbol),
                tracer.Shape({4, 1, 1, 64, 1, 1}), tracer.Stack(OpenRanges()), EventKind::kKernel});
  };
  tracer.Allocate(memory, Tracer::Now(), 0x1000, 300);
  tracer.Allocate(memory, Tracer::Now(), 0x2000, 50);
  tracer.Free(memory, Tracer::Now(), 0x1000);
  PushRange(nullptr, "chosen");
  for (int i = 0; i < 3; ++i) launch("_Z5firstPf", 0);
  PopRange(nullptr);
  for (int i = 0; i < 2; ++i) launch("second", 1);
}

#ifdef RIDGE_HAS_NVTX
void Nvtx(Arguments /*none*/) {
  const nvtxRangeId_t whole = nvtxRangeStartA("whole");
  nvtxRangePushA("pushed");
  nvtxRangePop();
  nvtxRangeEnd(whole);
}
#endif

// Runs a command as a container's default rules would: without perf_event_open.
void WithoutPerf(Arguments command) {
  std::array<sock_filter, 4> rules{{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                                    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
                                    BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
                                    BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)}};
  const sock_fprog filter{rules.size(), rules.data()};
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter);
  execv(command[0], command);
}

}  // namespace

int main(int /*argc*/, char** argv) {
  const std::map<std::string, void (*)(Arguments)> scenes{
      {"hot", Hot},
      {"lock", Lock},
      {"cancel", Cancel},
      {"steps", Steps},
      {"flood", Flood},
      {"unheard", Unheard},
      {"killed", Killed},
      {"fork", Fork},
      {"start-and-stop", StartAndStop},
      {"linger", Linger},
      {"memory", Memory},
      {"gpu", Gpu},
      {"without-perf", WithoutPerf},
#ifdef RIDGE_HAS_NVTX
      {"nvtx", Nvtx},
#endif
  };
  scenes.at(argv[1])(argv + 2);
}
