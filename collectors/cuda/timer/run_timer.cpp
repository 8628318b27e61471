// The timer's process. See record/probe.hpp.

#include <chrono>
#include <list>
#include <map>
#include <mutex>
#include <optional>
#include <thread>

#include "base/error.hpp"
#include "cuda/api/device_facts.hpp"
#include "cuda/timer/gpu_timer.hpp"
#include "record/chunk_file.hpp"
#include "record/codec.hpp"
#include "record/probe.hpp"

namespace ridge::collector::cuda {
namespace {

using namespace std::chrono_literals;

class SampleWriter {
 public:
  SampleWriter(const record::Settings& settings, record::LiveStatus& status)
      : path_(std::filesystem::path(settings.run_folder) / record::kSamplesFile), status_(status) {}

  // Times are on the steady clock. If the disk is full, the timer ends and the launcher says why.
  void Write(record::Burst burst) {
    burst.begin_ns += to_1970_ns_;
    const std::string chunk = record::Encode(burst);
    const std::lock_guard lock(mutex_);
    try {
      if (!file_) file_.emplace(path_);
      file_->Append(chunk);
      ++status_.timer.bursts;
    } catch (const Error& error) {
      status_.ReportProblem(error.what());
      status_.timer.is_over = true;
    }
  }

 private:
  const std::filesystem::path path_;
  record::LiveStatus& status_;
  const int64_t to_1970_ns_ = record::SteadyTo1970();
  std::mutex mutex_;
  std::optional<record::ChunkWriter> file_;
};

// Each GPU that a guest names gets a thread.
void Serve(const GpuTimer::Needs& needs) {
  const Driver& driver = needs.driver;
  driver.Check(driver.cuInit(0), "find a GPU");
  int count = 0;
  driver.Check(driver.cuDeviceGetCount(&count), "find a GPU");
  std::map<uint64_t, CUdevice> devices;
  for (CUdevice device = 0; device < count; ++device) devices[AddressOf(driver, device)] = device;
  if (count > 0) ChipOf(needs.cupti, 0);  // Loads CUPTI's profiler while the program starts.

  // With no choice of GPUs, it can get ready before the program does.
  if (count == 1) needs.status.SlotOf(devices.begin()->first);

  std::list<std::jthread> threads;
  for (; !needs.status.is_over; std::this_thread::sleep_for(1ms)) {
    if (threads.size() == needs.status.slots.size()) continue;
    record::TimerSlot& slot = needs.status.slots[threads.size()];
    if (slot.address == 0) continue;
    const auto found = devices.find(slot.address);
    if (found != devices.end()) {
      threads.emplace_back([&, device = found->second] { GpuTimer(needs, device, slot).Run(); });
      continue;
    }
    threads.emplace_back();
    slot.state = record::TimerState::kGone;
    needs.write({.notes = {{"no_samples",
                            "The program used a GPU that Ridge does not see, so that one has no "
                            "samples. Give both the same CUDA_VISIBLE_DEVICES."}}});
  }
}

}  // namespace
}  // namespace ridge::collector::cuda

void RidgeRunTimer(const char* session) try {
  using namespace ridge::collector::cuda;
  namespace record = ridge::record;
  const record::Settings settings = record::ReadSettings(session);
  const std::shared_ptr<record::LiveStatus> status = record::MapLiveStatus(session);
  SampleWriter writer(settings, *status);
  const auto write = [&](record::Burst burst) { writer.Write(std::move(burst)); };
  try {
    Serve({Driver::Load(), Cupti::Load({settings.vendor_library}), settings, status->timer, write});
  } catch (const ridge::Error& error) {
    write({.notes = {{"counters_unavailable",
                      ridge::Format("Launches were only timed, as {}.", error.what())}}});
  }
  status->timer.is_over = true;
} catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the launcher sees it end.
}
