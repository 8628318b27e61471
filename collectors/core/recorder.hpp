#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/tracer.hpp"
#include "record/chunk_file.hpp"
#include "record/records.hpp"

namespace ridge::collector {

// Puts a profile's launches into the stream: an event for each, and in the process's log what
// refers to it. Where there is no launcher, or no longer one, it writes a log of whole launches to
// a file of its own. Any thread may call it.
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
  void AddDevice(record::Device device);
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
  bool Send(const record::Launch& launch, uint32_t name, uint32_t shape);
  void GoAlone();

  Tracer& tracer_;

  std::mutex mutex_;
  std::vector<uint32_t> kernel_names_;
  uint32_t site_count_ = 0;
  std::map<record::Shape, uint32_t> shapes_;
  std::vector<uint32_t> shape_numbers_;  // In the stream.
  std::map<std::vector<std::string>, uint32_t> recent_stacks_;
  std::map<std::vector<std::string>, uint32_t> passes_;
  std::set<std::string> notes_;

  // Without a launcher:
  bool is_alone_ = false;
  int64_t start_ns_ = Tracer::Now();
  std::string unwritten_;  // Encoded. Until then, it gathers what launches refer to.
  uint32_t stack_count_ = 0;
  uint32_t earlier_stacks_ = 0;  // The numbers up to here were the stream's.
  std::mutex file_mutex_;        // Taken before `mutex_`, so that launches never wait for the disk.
  std::optional<record::ChunkWriter> file_;
  bool has_failed_ = false;
};

}  // namespace ridge::collector
