#include "collect/host/perf_events.hpp"

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstring>
#include <ctime>
#include <fstream>
#include <string>

#include <asm/perf_regs.h>
#include <linux/perf_event.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/error.hpp"

namespace ridge::collect {
namespace {

#if defined(__aarch64__)
constexpr uint64_t kRegisters = 1ULL << PERF_REG_ARM64_X29 | 1ULL << PERF_REG_ARM64_LR |
                                1ULL << PERF_REG_ARM64_SP | 1ULL << PERF_REG_ARM64_PC;
#else
constexpr uint64_t kRegisters =
    1ULL << PERF_REG_X86_BP | 1ULL << PERF_REG_X86_SP | 1ULL << PERF_REG_X86_IP;
#endif

// Optimised code has no frame pointers, so each sample brings this much stack to unwind.
constexpr uint32_t kStackBytes = 16384;
// What kernel.perf_event_mlock_kb allows any user for each CPU, unless it was lowered.
constexpr size_t kRingBytes = size_t{512} << 10;

perf_event_attr Attributes(int64_t period_ns) {
  perf_event_attr attributes{};
  attributes.size = sizeof attributes;
  // A timer, as virtual machines seldom have hardware counters.
  attributes.type = PERF_TYPE_SOFTWARE;
  attributes.config = PERF_COUNT_SW_CPU_CLOCK;
  attributes.sample_period = period_ns;
  attributes.sample_type =
      PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
  attributes.sample_regs_user = kRegisters;
  attributes.sample_stack_user = kStackBytes;
  attributes.disabled = attributes.inherit = attributes.enable_on_exec = 1;
  attributes.mmap = attributes.comm = attributes.comm_exec = attributes.task = 1;
  attributes.context_switch = attributes.sample_id_all = attributes.exclude_hv = 1;
  attributes.wakeup_events = 1;
  attributes.use_clockid = 1;
  attributes.clockid = CLOCK_MONOTONIC;
  return attributes;
}

int Open(perf_event_attr& attributes, int cpu) {
  return static_cast<int>(
      syscall(SYS_perf_event_open, &attributes, 0, cpu, -1, PERF_FLAG_FD_CLOEXEC));
}

[[noreturn]] void Refuse(int error) {
  int paranoia = 0;
  std::ifstream("/proc/sys/kernel/perf_event_paranoid") >> paranoia;
  if (paranoia > 2) {
    throw Error(
        "kernel.perf_event_paranoid is {}, which forbids them. An administrator can allow them "
        "with: sysctl kernel.perf_event_paranoid=2",
        paranoia);
  }
  const bool is_forbidden = error == EACCES || error == EPERM || error == ENOSYS;
  throw Error(
      "the kernel refuses perf_event_open ({}){}", std::strerror(error),
      is_forbidden ? ". In a container, allow that call; with Docker: --cap-add PERFMON" : "");
}

}  // namespace

class PerfEvents::Ring {
 public:
  explicit Ring(int descriptor) : descriptor_(descriptor) {
    void* memory = MAP_FAILED;
    // Other ranks on this machine draw on the same allowance of locked memory.
    for (size_t bytes = kRingBytes; memory == MAP_FAILED && bytes > 2 * kStackBytes; bytes /= 2) {
      size_ = bytes + sysconf(_SC_PAGESIZE);
      memory = mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    }
    if (memory == MAP_FAILED) {
      close(descriptor);
      throw Error(
          "their buffers cannot be locked in memory. Raise ulimit -l or "
          "kernel.perf_event_mlock_kb");
    }
    control_ = static_cast<perf_event_mmap_page*>(memory);
  }
  ~Ring() {
    munmap(control_, size_);
    close(descriptor_);
  }
  Ring(const Ring&) = delete;
  Ring& operator=(const Ring&) = delete;

  [[nodiscard]] int Descriptor() const { return descriptor_; }

  void Drain(const std::function<void(std::string_view)>& read) {
    const std::string_view data(reinterpret_cast<char*>(control_) + control_->data_offset,
                                control_->data_size);
    const uint64_t head = std::atomic_ref(control_->data_head).load(std::memory_order_acquire);
    for (uint64_t tail = control_->data_tail; tail < head;) {
      const size_t place = tail % data.size();
      perf_event_header header{};
      std::memcpy(&header, &data[place], sizeof header);
      std::string_view record = data.substr(place, header.size);
      if (record.size() < header.size) {
        record = joined_.assign(record).append(data.substr(0, header.size - record.size()));
      }
      read(record);
      tail += header.size;
    }
    std::atomic_ref(control_->data_tail).store(head, std::memory_order_release);
  }

 private:
  int descriptor_;
  perf_event_mmap_page* control_ = nullptr;
  size_t size_ = 0;
  std::string joined_;  // A record that wraps around the end.
};

PerfEvents::PerfEvents(int64_t period_ns) {
  perf_event_attr attributes = Attributes(period_ns);
  for (int cpu = 0; cpu < sysconf(_SC_NPROCESSORS_CONF); ++cpu) {
    int descriptor = Open(attributes, cpu);
    if (descriptor < 0 && !attributes.exclude_kernel && (errno == EACCES || errno == EPERM)) {
      attributes.exclude_kernel = 1;  // As far as an ordinary user may go by default.
      descriptor = Open(attributes, cpu);
    }
    if (descriptor < 0 && errno == ENODEV) continue;  // It is offline.
    if (descriptor < 0) Refuse(errno);
    rings_.push_back(std::make_shared<Ring>(descriptor));
  }
}

void PerfEvents::Drain(const std::function<void(std::string_view)>& read) {
  for (const std::shared_ptr<Ring>& ring : rings_) ring->Drain(read);
}

void PerfEvents::AwaitSample() const {
  constexpr int kLongestWaitMs = 20;
  std::vector<pollfd> rings;
  rings.reserve(rings_.size());
  for (const std::shared_ptr<Ring>& ring : rings_) rings.push_back({ring->Descriptor(), POLLIN});
  poll(rings.data(), rings.size(), kLongestWaitMs);
}

}  // namespace ridge::collect
