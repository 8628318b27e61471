#include "record/spool.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <cstring>
#include <thread>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/error.hpp"
#include "record/session.hpp"

namespace ridge::record {
namespace fs = std::filesystem;

// Starts as zeros. The counts of bytes only grow.
struct SpoolMemory {
  static constexpr size_t kCapacity = size_t{1} << 20;

  alignas(64) std::atomic<uint64_t> written;
  std::atomic<uint64_t> dropped;
  alignas(64) std::atomic<uint64_t> read;
  alignas(64) std::array<char, kCapacity> ring;

  void Put(uint64_t position, const void* bytes, size_t size) {
    const size_t first = std::min(size, kCapacity - position % kCapacity);
    std::memcpy(&ring[position % kCapacity], bytes, first);
    std::memcpy(ring.data(), static_cast<const char*>(bytes) + first, size - first);
  }

  void Get(uint64_t position, void* bytes, size_t size) const {
    const size_t first = std::min(size, kCapacity - position % kCapacity);
    std::memcpy(bytes, &ring[position % kCapacity], first);
    std::memcpy(static_cast<char*>(bytes) + first, ring.data(), size - first);
  }
};

namespace {

struct MessageHeader {
  Message type = Message::kEvent;
  uint32_t size = 0;
};

// Null if the file is not a spool.
std::shared_ptr<SpoolMemory> Map(int descriptor) {
  void* memory = MAP_FAILED;
  if (lseek(descriptor, 0, SEEK_END) == sizeof(SpoolMemory)) {
    memory = mmap(nullptr, sizeof(SpoolMemory), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  }
  if (memory == MAP_FAILED) return nullptr;
  return {static_cast<SpoolMemory*>(memory),
          [](SpoolMemory* mapped) { munmap(mapped, sizeof *mapped); }};
}

// A hole that a full disk cannot fill would crash the program, as would passing `ulimit -f`.
bool Reserve(int descriptor) {
  rlimit limit{};
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < sizeof(SpoolMemory)) return false;
  return posix_fallocate(descriptor, 0, sizeof(SpoolMemory)) == 0;
}

}  // namespace

SpoolWriter::SpoolWriter(const fs::path& folder) {
  std::string draft = folder / Format("{}-XXXXXX", SteadyNanoseconds());
  const int descriptor = mkostemp(draft.data(), O_CLOEXEC);
  if (descriptor < 0) return;
  const bool is_reserved = Reserve(descriptor);
  flock(descriptor, LOCK_SH);  // It lasts as long as the mapping.
  if (is_reserved) memory_ = Map(descriptor);
  close(descriptor);
  // Also one that failed, so that the launcher learns of it.
  fs::rename(draft, draft + std::string(kSpoolExtension));
}

bool SpoolWriter::AwaitRoom(size_t size) {
  constexpr int64_t kPatienceNs = 2'000'000'000;
  if (size > SpoolMemory::kCapacity) return false;
  for (const int64_t start_ns = SteadyNanoseconds();;) {
    const uint64_t read = memory_->read.load(std::memory_order_acquire);
    if (read != known_read_) gave_up_ = false;
    known_read_ = read;
    if (written_ + size - read <= SpoolMemory::kCapacity) return true;
    gave_up_ = gave_up_ || SteadyNanoseconds() - start_ns > kPatienceNs;
    if (gave_up_) return false;
    std::this_thread::sleep_for(std::chrono::microseconds(100));
  }
}

bool SpoolWriter::Write(Message type, std::string_view bytes) {
  if (!memory_) return true;
  const MessageHeader header{type, static_cast<uint32_t>(bytes.size())};
  const size_t size = sizeof header + bytes.size();
  if (written_ + size - known_read_ > SpoolMemory::kCapacity && !AwaitRoom(size)) {
    may_drop_ ? CountDropped(1) : Leave();
    return !may_drop_;
  }
  memory_->Put(written_, &header, sizeof header);
  memory_->Put(written_ + sizeof header, bytes.data(), bytes.size());
  written_ += size;
  memory_->written.store(written_, std::memory_order_release);
  return true;
}

void SpoolWriter::CountDropped(uint64_t count) {
  if (memory_) memory_->dropped += count;
}

SpoolReader::SpoolReader(const fs::path& file)
    : descriptor_(open(file.c_str(), O_RDWR | O_CLOEXEC)) {
  const std::string reason = descriptor_ < 0 ? std::strerror(errno) : "there was no room for it";
  unlink(file.c_str());
  if (descriptor_ >= 0) memory_ = Map(descriptor_);
  if (memory_) return;
  close(descriptor_);
  throw Error("its buffer in {} cannot be used: {}", file.parent_path().parent_path().string(),
              reason);
}

SpoolReader::~SpoolReader() { close(descriptor_); }

bool SpoolReader::HasWriter() const { return flock(descriptor_, LOCK_EX | LOCK_NB) != 0; }

size_t SpoolReader::Drain(const std::function<void(Message, std::string_view)>& read) {
  const uint64_t first = memory_->read.load(std::memory_order_relaxed);
  const uint64_t end = memory_->written.load(std::memory_order_acquire);
  // A faulty program can write anywhere in its memory, here too.
  const uint64_t available = std::min<uint64_t>(end - first, SpoolMemory::kCapacity);
  for (uint64_t used = 0; used + sizeof(MessageHeader) <= available;) {
    MessageHeader header;
    memory_->Get(first + used, &header, sizeof header);
    used += sizeof header;
    if (header.size > available - used) break;
    message_.resize(header.size);
    memory_->Get(first + used, message_.data(), header.size);
    used += header.size;
    read(header.type, message_);
  }
  memory_->read.store(end, std::memory_order_release);
  return available;
}

uint64_t SpoolReader::Dropped() const { return memory_->dropped; }

}  // namespace ridge::record
