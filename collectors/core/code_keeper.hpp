#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <string_view>

#include "core/recorder.hpp"
#include "record/code_store.hpp"

namespace ridge::collector {

// Stores in the workload the code objects whose kernels are profiled. A loader shows an object only
// while it loads it, so a copy is held until then. Any thread may call it.
class CodeKeeper {
 public:
  // With an empty `folder` it keeps nothing.
  CodeKeeper(const std::string& folder, Recorder& recorder)
      : is_wanted_(!folder.empty()), writer_(folder), recorder_(recorder) {}

  // Returns the object's id.
  uint64_t Hold(std::string_view image);
  void Keep(uint64_t id, std::string_view kernel_symbol);

  // Writes what is to be kept. One thread at a time.
  void Flush();

 private:
  void MakeRoomFor(size_t bytes);
  void NoteTooMuch();

  const bool is_wanted_;
  record::CodeWriter writer_;
  Recorder& recorder_;

  std::mutex mutex_;
  std::map<uint64_t, std::string> held_;
  size_t held_bytes_ = 0;
  std::map<uint64_t, std::string> unwritten_;
  std::set<uint64_t> kept_;
};

}  // namespace ridge::collector
