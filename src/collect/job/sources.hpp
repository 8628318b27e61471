#pragma once

#include <cstdint>
#include <filesystem>
#include <list>
#include <optional>
#include <string>
#include <string_view>

#include "collect/host/cpu_sampler.hpp"
#include "collect/host/host_memory.hpp"
#include "collect/job/guest.hpp"
#include "collect/timer/timer.hpp"

namespace ridge::collect {

// Everything that adds to the recording while the program runs.
class Sources {
 public:
  Sources(std::filesystem::path session, TraceRecorder& recorder)
      : session_(std::move(session)), recorder_(recorder) {}

  // Before the CPUs are sampled, or the timer's process would be sampled with the program.
  void StartTimer(const std::function<void()>& sample, const record::Settings& settings,
                  record::TimerStatus& status) {
    timer_.emplace(sample, settings, status, recorder_);
  }
  void SampleCpus(int samples_per_second);

  void Begin(int32_t pid, const std::filesystem::path& program, int64_t start_ns);
  void Tick();
  void End();

  // Why a process is missing; empty if none is.
  [[nodiscard]] const std::string& Problem() const { return problem_; }

 private:
  void Note(std::string code, std::string message);
  void Mark(std::string_view name, int64_t time_ns);
  void AdmitGuests();
  // Returns the most bytes that a guest had.
  size_t Drain();
  void DropEndedGuests(int64_t now_ns);

  std::filesystem::path session_;
  TraceRecorder& recorder_;
  CallStacks stacks_{recorder_};
  HostMemory host_memory_{recorder_};
  std::optional<Timer> timer_;
  std::optional<CpuSampler> sampler_;
  std::list<Guest> guests_;
  uint64_t guest_count_ = 0;
  int32_t pid_ = 0;
  std::string problem_;
};

}  // namespace ridge::collect
