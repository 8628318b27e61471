#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "collect/host/host_binary.hpp"
#include "collect/host/python_stacks.hpp"
#include "collect/host/source_frames.hpp"
#include "collect/host/unwinder.hpp"
#include "collect/job/trace_recorder.hpp"

namespace ridge::collect {

// Turns the addresses of running processes into the trace's stacks. Frames are named by file and
// offset at first, as reading symbols takes too long while events are coming in.
class CallStacks {
 public:
  explicit CallStacks(TraceRecorder& recorder) : recorder_(recorder) {}

  void AddMapping(int32_t pid, uint64_t address, uint64_t size, uint64_t offset,
                  const std::string& path);
  // Takes a line of /proc/PID/maps.
  void AddMapping(int32_t pid, const std::string& line);
  void Fork(int32_t parent, int32_t child) { mappings_[child] = mappings_[parent]; }
  void Forget(int32_t pid) {
    mappings_.erase(pid);
    unwinders_.erase(pid);
  }

  // Each gives the number of a stack. Return addresses come innermost first.
  uint32_t OfReturnAddresses(int32_t pid, std::span<const uint64_t> addresses);
  uint32_t Unwind(int32_t pid, const ThreadState& thread, const PythonStack& python);
  SourceFrames& Frames() { return frames_; }

  // Gives every frame the name of its function, or else of its file.
  void NameFunctions();

 private:
  struct File {
    std::string name;
    size_t number = 0;
    std::optional<HostBinary> elf;
    std::unordered_map<uint64_t, uint32_t> sites;  // Their names, by offset.
  };
  struct Mapping {
    uint64_t end = 0;
    uint64_t offset = 0;
    std::pair<const std::string, File>* file = nullptr;
  };
  using Mappings = std::map<uint64_t, Mapping>;

  // False for an address that holds no code. Tells `unwinder`, if any, of the file there.
  bool AddFrame(const Mappings& mappings, uint64_t address, Unwinder* unwinder);
  uint32_t StackOfNames(uint32_t stack = 0);

  TraceRecorder& recorder_;
  SourceFrames frames_{recorder_};
  std::map<std::string, File> files_;
  std::unordered_map<int32_t, Mappings> mappings_;
  std::unordered_map<int32_t, Unwinder> unwinders_;
  std::vector<uint32_t> names_;  // Of the stack at hand, innermost first.
};

}  // namespace ridge::collect
