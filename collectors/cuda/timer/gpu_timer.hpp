#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <future>
#include <optional>
#include <set>
#include <string>

#include "core/counter_turns.hpp"
#include "cuda/timer/pm_sampler.hpp"
#include "record/session.hpp"

namespace ridge::collector::cuda {

// Samples one GPU as its slot orders, whenever no guest wants the counters.
class GpuTimer {
 public:
  struct Needs {
    const Driver& driver;
    const Cupti& cupti;
    const record::Settings& settings;
    record::TimerStatus& status;
    std::function<void(record::Burst)> write;  // Any thread may call it.
  };

  GpuTimer(const Needs& needs, CUdevice device, record::TimerSlot& slot)
      : needs_(needs), device_(device), slot_(slot), turns_(slot.address) {}

  // Until the session is over. Trouble becomes a note.
  void Run();

 private:
  void Step();
  void Pause(std::chrono::milliseconds length);
  // Returns whether it may use the counters now.
  bool TakeTurn();
  void NoteOtherTimer();
  void Configure(record::TimerOrder order);
  void Release(record::TimerState state = record::TimerState::kAway);
  // Since the guests' last call.
  [[nodiscard]] int64_t QuietNs();
  [[nodiscard]] bool ShouldRest();
  [[nodiscard]] bool IsInterrupted();
  [[nodiscard]] bool HasWork();

  void Start();
  void Stop();
  void TakeBurst();
  void KeepSampling();
  void Decode();
  void AwaitEvaluation();
  void Note(const char* code, const std::string& message);

  const Needs& needs_;
  const CUdevice device_;
  record::TimerSlot& slot_;
  const CounterTurns turns_;
  std::optional<PmSampler> sampler_;
  std::optional<record::TimerOrder> configured_;
  bool has_lost_samples_ = false;  // And must be configured again.
  int losses_ = 0;
  bool was_wanted_ = false;  // By a guest, at any time.
  std::set<std::string> noted_;

  uint32_t quiet_at_calls_ = 0;
  int64_t quiet_since_ns_ = record::SteadyNanoseconds();
  uint32_t calls_ = 0;
  int64_t last_call_ns_ = 0;
  int64_t last_look_ns_ = 0;
  // As far as samples have shown.
  std::atomic<int64_t> last_activity_ns_ = 0;
  std::atomic<bool> was_busy_ = false;

  int64_t decoded_until_ns_ = 0;
  double decoding_ns_ = 80'000;  // For a sample, of late.
  size_t next_image_ = 0;
  std::future<void> evaluation_;
};

}  // namespace ridge::collector::cuda
