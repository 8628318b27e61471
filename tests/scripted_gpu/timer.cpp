// PM sampling. The timer is another process than the program, so they share a file: it lists the
// kernels that have run, and whoever has it locked has the counters.

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <span>
#include <string_view>
#include <utility>

#include <cupti_pmsampling.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include "gpu.hpp"

namespace scripted {
namespace {

struct Run {
  int64_t begin_ns, end_ns;  // On the steady clock.
  bool streams;
};

struct Log {
  std::atomic<size_t> count;
  std::array<Run, 1 << 18> runs;
};

struct Shared {
  int file = -1;
  Log* log = nullptr;
};

const Shared& TheShared() {
  static const Shared kShared = []() -> Shared {
    const char* path = std::getenv("SCRIPTED_TIMER");
    const int file = path ? open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600) : -1;
    if (file < 0 || ftruncate(file, sizeof(Log)) != 0) return {};
    void* log = mmap(nullptr, sizeof(Log), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    return {file, static_cast<Log*>(log)};
  }();
  return kShared;
}

template <typename Clock>
int64_t Now() {
  return std::chrono::nanoseconds(Clock::now().time_since_epoch()).count();
}

constexpr uint64_t kMarkOfSamples = ~uint64_t{0};

// Its samples follow each other.
struct Image {
  uint64_t mark = kMarkOfSamples;
  size_t capacity = 0, count = 0;
  int64_t begin_ns = 0, interval_ns = 0, to_1970_ns = 0;
};
constexpr size_t kSampleBytes = 64;

Image& ImageAt(const uint8_t* bytes) {
  return *reinterpret_cast<Image*>(const_cast<uint8_t*>(bytes));
}

struct Sampler {
  int64_t interval_ns = 0;
  int64_t decoded_until_ns = 0;
  int64_t stopped_ns = 0;
  int64_t to_1970_ns = Now<std::chrono::system_clock>() - Now<std::chrono::steady_clock>();
};

Sampler& SamplerOf(CUpti_PmSampling_Object* object) { return *reinterpret_cast<Sampler*>(object); }

// In a nanosecond of a kernel.
double RateOf(std::string_view counter, bool streams) {
  if (counter.starts_with("sm__cycles_active.avg")) return 100;
  if (counter.starts_with("gpu__dram_throughput")) return streams ? 80 : 0;
  if (counter == "dram__bytes_read.sum") return streams ? 2000 : 0;
  if (counter.starts_with("sm__inst_executed_realtime.avg")) return streams ? 10 : 90;
  return counter == "sm__inst_executed_realtime.sum" ? 0.1 : 0;
}

}  // namespace

int PciDomain() {
  const char* path = std::getenv("SCRIPTED_TIMER");
  return path ? static_cast<int>(std::hash<std::string_view>()(path) >> 34) : 0;
}

bool TakeCounters() {
  return !IsSetTo("busy") && (!TheShared().log || flock(TheShared().file, LOCK_EX | LOCK_NB) == 0);
}

void ReturnCounters() { flock(TheShared().file, LOCK_UN); }

void ShowToTimer(const Kernel& kernel, uint64_t begin_ns, uint64_t end_ns) {
  Log* const log = TheShared().log;
  if (!log) return;
  log->runs.at(log->count) = {static_cast<int64_t>(begin_ns), static_cast<int64_t>(end_ns),
                              kernel.name.find("stream") != std::string::npos};
  ++log->count;
}

bool HoldsSamples(const uint8_t* image) { return ImageAt(image).mark == kMarkOfSamples; }

double SampleOf(const uint8_t* bytes, size_t sample, std::string_view counter) {
  const Image& image = ImageAt(bytes);
  const auto length_ns = static_cast<double>(image.interval_ns);
  if (counter == "sm__cycles_elapsed.sum") return 132 * 2 * length_ns;
  const int64_t begin_ns = image.begin_ns + static_cast<int64_t>(sample) * image.interval_ns;
  const int64_t end_ns = begin_ns + image.interval_ns;
  const auto runs = std::span(TheShared().log->runs).first(TheShared().log->count);
  double sum = 0;
  for (auto run = std::ranges::upper_bound(runs, begin_ns, {}, &Run::end_ns);
       run != runs.end() && run->begin_ns < end_ns; ++run) {
    sum += RateOf(counter, run->streams) *
           static_cast<double>(std::min(run->end_ns, end_ns) - std::max(run->begin_ns, begin_ns));
  }
  return counter.ends_with("elapsed") ? sum / length_ns : sum;
}

}  // namespace scripted

using namespace scripted;

CUptiResult cuptiPmSamplingGetCounterAvailability(
    CUpti_PmSampling_GetCounterAvailability_Params* call) {
  call->counterAvailabilityImageSize = 1;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPmSamplingEnable(CUpti_PmSampling_Enable_Params* call) {
  if (!TakeCounters()) return CUPTI_ERROR_HARDWARE_BUSY;
  call->pPmSamplingObject = reinterpret_cast<CUpti_PmSampling_Object*>(new Sampler);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPmSamplingDisable(CUpti_PmSampling_Disable_Params* call) {
  delete &SamplerOf(call->pPmSamplingObject);
  ReturnCounters();
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPmSamplingSetConfig(CUpti_PmSampling_SetConfig_Params* call) {
  const auto interval_ns = static_cast<int64_t>(call->samplingInterval);
  if (std::exchange(SamplerOf(call->pPmSamplingObject).interval_ns, interval_ns) != 0) std::abort();
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPmSamplingGetCounterDataSize(CUpti_PmSampling_GetCounterDataSize_Params* call) {
  call->counterDataSize = sizeof(Image) + call->maxSamples * kSampleBytes;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPmSamplingCounterDataImageInitialize(
    CUpti_PmSampling_CounterDataImage_Initialize_Params* call) {
  if (IsSetTo("slow")) usleep(200'000);
  ImageAt(call->pCounterData) = {.capacity = call->counterDataSize / kSampleBytes};
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPmSamplingStart(CUpti_PmSampling_Start_Params* call) {
  Sampler& sampler = SamplerOf(call->pPmSamplingObject);
  if (IsSetTo("crashing")) std::abort();
  sampler.decoded_until_ns = Now<std::chrono::steady_clock>();
  sampler.stopped_ns = INT64_MAX;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPmSamplingStop(CUpti_PmSampling_Stop_Params* call) {
  SamplerOf(call->pPmSamplingObject).stopped_ns = Now<std::chrono::steady_clock>();
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPmSamplingDecodeData(CUpti_PmSampling_DecodeData_Params* call) {
  Sampler& sampler = SamplerOf(call->pPmSamplingObject);
  const int64_t until_ns = std::min(sampler.stopped_ns, Now<std::chrono::steady_clock>());
  const int64_t samples = (until_ns - sampler.decoded_until_ns) / sampler.interval_ns;
  Image& image = ImageAt(call->pCounterDataImage);
  image.count = std::min<size_t>(samples, image.capacity);
  image.interval_ns = sampler.interval_ns;
  image.begin_ns = sampler.decoded_until_ns;
  image.to_1970_ns = sampler.to_1970_ns;
  sampler.decoded_until_ns += samples * sampler.interval_ns;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPmSamplingGetCounterDataInfo(CUpti_PmSampling_GetCounterDataInfo_Params* call) {
  call->numCompletedSamples = ImageAt(call->pCounterDataImage).count;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPmSamplingCounterDataGetSampleInfo(
    CUpti_PmSampling_CounterData_GetSampleInfo_Params* call) {
  const Image& image = ImageAt(call->pCounterDataImage);
  call->startTimestamp = image.begin_ns + image.to_1970_ns + call->sampleIndex * image.interval_ns;
  call->endTimestamp = call->startTimestamp + image.interval_ns;
  return CUPTI_SUCCESS;
}
