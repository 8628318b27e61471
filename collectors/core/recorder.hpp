#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "record/chunk_file.hpp"
#include "record/records.hpp"
#include "record/session.hpp"

namespace ridge::collector {

// Gathers one process's records and appends them to its file. Any thread may call it. If the file
// cannot be written, the launcher is told and later records are dropped.
class Recorder {
 public:
  Recorder(const std::filesystem::path& run_folder, record::LiveStatus& status);

  // Now, or a time in nanoseconds since 1970, as a launch's `start_ns`.
  [[nodiscard]] int64_t Now() const;
  [[nodiscard]] int64_t SinceStart(uint64_t time_ns) const {
    return static_cast<int64_t>(time_ns) - start_ns_;
  }

  // Each returns the number by which launches refer to it.
  uint32_t AddKernel(record::Kernel kernel);
  uint32_t InternShape(const record::Shape& shape);
  uint32_t InternRanges(const std::vector<std::string>& names);
  uint32_t AddSampleSite(record::SampleSite site);
  // Among the passes that are not the plan's.
  uint32_t InternPass(const std::vector<std::string>& counters);

  void AddCodeObject(record::CodeObject object);
  void AddDevice(record::Device device);
  void AddLaunch(record::Launch launch);
  // Repeats are dropped.
  void AddNote(std::string code, std::string message);

  void Flush();
  // Flushes, and marks the file as whole.
  void Finish();

 private:
  record::LiveStatus& status_;
  const int64_t start_ns_;

  std::mutex mutex_;
  record::ProcessLog unwritten_;
  bool has_unwritten_ = true;
  uint32_t kernel_count_ = 0;
  uint32_t stack_count_ = 0;
  uint32_t site_count_ = 0;
  std::map<record::Shape, uint32_t> shapes_;
  std::map<std::vector<std::string>, uint32_t> recent_stacks_;
  std::map<std::vector<std::string>, uint32_t> passes_;
  std::set<std::string> notes_;

  std::mutex file_mutex_;  // Taken before `mutex_`, so that launches never wait for the disk.
  std::optional<record::ChunkWriter> file_;
};

}  // namespace ridge::collector
