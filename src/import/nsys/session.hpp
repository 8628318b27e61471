#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "import/database_trace.hpp"
#include "import/read_only_database.hpp"

// What an export of Nsight Systems says besides its events.
namespace ridge::nsys {

// A `globalPid` or `globalTid` has 24 bits for each, below those of the machine.
constexpr int32_t PidOf(int64_t global) { return static_cast<int32_t>(global >> 24 & 0xffffff); }
constexpr uint64_t TidOf(int64_t global) { return global & 0xffffff; }

constexpr bool IsProfilersThread(std::string_view name) {
  return name.starts_with("[NSys") || name.starts_with("CUPTI");
}

// Of NAME=VALUE or NAME="VALUE", each after a semicolon or a null.
std::optional<int32_t> RankInEnvironment(std::string_view environment);
// Nothing if it has several MPI ranks.
std::optional<int32_t> StatedRank(ReadOnlyDatabase& database);

// The first sentence of a warning of nsys, if it is about lost or absent CUDA data and has nothing
// private in it. Otherwise it is empty.
std::string WarningToPassOn(std::string_view text);

// An export that is being read. Its parts share this.
class Session {
 public:
  Session(const std::filesystem::path& path, DatabaseTrace& trace);

  ReadOnlyDatabase& Database() { return database_; }
  DatabaseTrace& Trace() { return trace_; }
  TraceBuilder& Builder() { return trace_.Builder(); }
  std::string Text(std::optional<int64_t> id) { return strings_.Find(id); }
  // Of what nsys was asked to record; empty if the export does not say.
  std::string Setting(std::string_view name);

  // On the timeline's clock, which is UTC if the export tells when it began.
  [[nodiscard]] std::optional<int64_t> Time(std::optional<int64_t> recorded_ns) const;
  [[nodiscard]] std::optional<int64_t> EndOfRecording() const { return Time(duration_ns_); }
  void Add(const timeline::Event& event, std::optional<int64_t> start, std::optional<int64_t> end) {
    trace_.Add(event, Time(start), Time(end));
  }

  uint32_t Thread(int64_t global_tid) {
    return trace_.Track(PidOf(global_tid), timeline::TrackKind::kThread, TidOf(global_tid));
  }
  bool IsProfilers(int64_t global_tid);
  // The machine's number for what a process calls `device`, whatever CUDA_VISIBLE_DEVICES was.
  [[nodiscard]] int32_t Gpu(int32_t pid, int64_t device) const;

  // Adds the notes on the recording as a whole, and ends the trace.
  void Finish();

 private:
  void ReadNames();
  void ReadGpus();
  void ReadGpuNumbers();
  record::Device Describe(int32_t gpu);
  void NoteWarnings();

  ReadOnlyDatabase database_;
  DatabaseTrace& trace_;
  SqlStrings strings_{database_, "StringIds", "value"};
  int64_t start_ns_ = 0;
  std::optional<int64_t> duration_ns_;
  std::map<int32_t, record::Device> gpus_;
  std::map<std::pair<int32_t, int64_t>, int32_t> gpu_of_process_;
  std::map<int64_t, int32_t> gpu_of_any_process_;
};

}  // namespace ridge::nsys
