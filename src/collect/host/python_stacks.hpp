#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "python/frames.hpp"

namespace ridge::collect {

struct AddressRange {
  uint64_t begin = 0;
  uint64_t end = 0;

  [[nodiscard]] bool Holds(uint64_t address) const { return address >= begin && address < end; }
};

struct PythonStack {
  std::vector<std::shared_ptr<const python::Place>> places;  // Innermost first.
  AddressRange interpreter;                                  // Its machine code,
  AddressRange evaluator;  // and of that, the loop that runs frames.
};

// Reads the Python frames of other processes' threads, while they run.
class PythonStacks {
 public:
  // Of code. It finds the interpreters among these.
  void AddMapping(int32_t pid, AddressRange range, uint64_t offset, const std::string& path);
  void Fork(int32_t parent, int32_t child);
  void Forget(int32_t pid) { processes_.erase(pid); }
  [[nodiscard]] bool IsEmpty() const { return processes_.empty(); }

  // It has no places unless the thread is running Python code that can be read.
  PythonStack Read(int32_t pid, int32_t thread_id, uint64_t stack_pointer);
  // Why a process that was asked about has none, if any has not.
  [[nodiscard]] const std::string& Problem() const { return problem_; }

 private:
  struct Process {
    AddressRange interpreter, evaluator;
    uint64_t runtime = 0;
    uint64_t version = 0;  // Where it is, from 3.11 on.
    int minor = 0;         // Until then.
    bool has_gil = true;
    std::unordered_map<uint64_t, std::shared_ptr<const python::Place>> places;  // By PlaceKey.
  };

  const python::Layout* LayoutOf(const Process& process, const python::Memory& memory);

  std::unordered_map<int32_t, Process> processes_;
  std::string problem_;
};

}  // namespace ridge::collect
