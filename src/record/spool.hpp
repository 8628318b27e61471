#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

// A ring of messages in shared memory, from one guest to its launcher. What a guest has written
// survives however its process ends, and the guest needs no thread, file or exit handler.
namespace ridge::record {

inline constexpr std::string_view kSpoolExtension = ".spool";

enum class Message : uint32_t {
  kDefinitions,  // An encoded TraceDefinitions. Most others hold an Event.
  kEvent,
  kOpenRange,   // `flow` tells the open ranges apart.
  kCloseRange,  // At `begin_ns`.
  kAllocate,    // `flow` is the address.
  kFree,
  kStart,  // The program's own profiler-start call.
  kStop,
  kWait,         // `flow` is the thread's id. The callers' addresses follow, innermost first.
  kMappings,     // Text from /proc/self/maps, in pieces of any size.
  kLog,          // An encoded piece of its ProcessLog. The first has the Process.
  kSourceFrame,  // An encoded one.
};

struct SpoolMemory;

// For one thread at a time.
class SpoolWriter {
 public:
  // Makes a new spool in `folder`. If there is no room for it, messages are discarded.
  explicit SpoolWriter(const std::filesystem::path& folder);
  [[nodiscard]] bool IsConnected() const { return memory_ != nullptr; }

  // If the ring is full, this waits for the launcher. If that has stopped reading, the message is
  // counted as dropped and the result is false.
  bool Write(Message type, std::string_view bytes);
  void CountDropped(uint64_t count);
  // From now on, messages are discarded. A forked child must, as the ring is its parent's.
  void Leave() { memory_.reset(); }
  // For a stream that must have no holes.
  void LeaveRatherThanDrop() { may_drop_ = false; }

 private:
  bool AwaitRoom(size_t size);

  std::shared_ptr<SpoolMemory> memory_;
  uint64_t written_ = 0;
  uint64_t known_read_ = 0;
  bool may_drop_ = true;
  bool gave_up_ = false;  // And nothing has been read since.
};

class SpoolReader {
 public:
  // Takes over the file, and removes it. Throws Error.
  explicit SpoolReader(const std::filesystem::path& file);
  ~SpoolReader();
  SpoolReader(const SpoolReader&) = delete;
  SpoolReader& operator=(const SpoolReader&) = delete;

  // Calls `read` for each new message, and returns how many bytes they took.
  size_t Drain(const std::function<void(Message, std::string_view)>& read);
  [[nodiscard]] uint64_t Dropped() const;
  // Whether some process still has the writer's end.
  [[nodiscard]] bool HasWriter() const;

 private:
  int descriptor_;
  std::shared_ptr<SpoolMemory> memory_;
  std::string message_;
};

}  // namespace ridge::record
