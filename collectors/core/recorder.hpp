#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "core/tracer.hpp"
#include "record/chunk_file.hpp"
#include "record/records.hpp"

namespace ridge::collector {

// Puts a profile's launches into the stream: an event for each, and in the process's log what
// refers to it. Where there is no launcher, or no longer one, it writes all that none has stored to
// a file of its own, as whole launches. Any thread may call it, and it is never destroyed.
class Recorder {
 public:
  explicit Recorder(Tracer& tracer);

  // Each returns the number by which launches refer to it.
  uint32_t AddKernel(record::Kernel kernel);
  uint32_t InternShape(const record::Shape& shape);
  uint32_t InternRanges(const std::vector<std::string>& names);
  uint32_t AddSampleSite(record::SampleSite site);
  // Among the passes that are not the plan's.
  uint32_t InternPass(const std::vector<std::string>& counters);

  void AddCodeObject(record::CodeObject object);
  void AddDevice(const record::Device& device);
  // No two may have the same `sequence`.
  void AddLaunch(record::Launch launch);
  // Repeats are dropped.
  void AddNote(std::string code, std::string message);

  // To be called at each tick.
  void Flush();
  // Also marks the log as whole.
  void Finish();

 private:
  void Define(const record::ProcessLog& piece);
  record::ProcessLog TakeWholeLaunches();

  Tracer& tracer_;

  std::mutex mutex_;
  std::vector<uint32_t> kernel_names_;
  uint32_t site_count_ = 0;
  std::map<record::Shape, uint32_t> shapes_;
  std::vector<uint32_t> shape_numbers_;                                 // In the stream.
  std::array<std::map<std::vector<std::string>, uint32_t>, 2> stacks_;  // Recent, and older.
  std::map<std::vector<std::string>, uint32_t> passes_;
  std::set<std::string> notes_;

  // For the file of its own:
  const bool began_with_launcher_;
  const int run_folder_;  // Held open, since a launcher may move it as it ends.
  const int64_t start_ns_ = Tracer::Now();
  std::string definitions_;                                  // Encoded: what launches refer to.
  std::deque<std::pair<int64_t, record::Launch>> unstored_;  // By when they were sent.
  uint32_t stacks_in_file_ = 0;
  std::mutex file_mutex_;  // Taken before `mutex_`, so that launches never wait for the disk.
  std::optional<record::ChunkWriter> file_;
  bool has_failed_ = false;
};

}  // namespace ridge::collector
