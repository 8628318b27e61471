#include "cuda/timer/pm_sampler.hpp"

#include <algorithm>
#include <cmath>
#include <string_view>
#include <utility>

#include "base/error.hpp"
#include "cuda/api/device_facts.hpp"
#include "cuda/timer/fitted_pass.hpp"
#include "record/session.hpp"
#include "select/timer_columns.hpp"

namespace ridge::collector::cuda {
namespace {

// Of the hardware's buffer, with a third to spare on an H100.
size_t BufferBytesOfSample(int64_t interval_ns) { return 18'000 + interval_ns * 3 / 8; }

// Such a counter is 0 while no SM has work.
bool NeedsAnSm(std::string_view counter) {
  return counter != kClockCounter &&
         (counter.starts_with("sm") || counter.starts_with("l1tex") || counter.starts_with("tpc"));
}

// Turns rows of values into a burst's columns.
void StoreValues(std::span<const double> rows, record::Burst& burst) {
  const size_t width = burst.counters.size();
  for (size_t counter = 0; counter < width; ++counter) {
    const double step = IsPercentOfPeak(burst.counters[counter]) ? record::kPercentStep : 1;
    for (size_t i = counter; i < rows.size(); i += width)
      burst.values.push_back(std::llround(rows[i] / step));
  }
}

}  // namespace

PmSampler::PmSampler(const Driver& driver, const Cupti& cupti, CUdevice device,
                     const std::vector<record::TimerPass>& passes)
    : cupti_(cupti),
      device_(device),
      wanted_(passes),
      list_{cupti, ChipOf(cupti, device), CUPTI_PROFILER_TYPE_PM_SAMPLING},
      passes_(passes.size()) {
  // The system clock runs at about the SMs' highest rate, or below it.
  int kilohertz = 0;
  driver.cuDeviceGetAttribute(&kilohertz, CU_DEVICE_ATTRIBUTE_CLOCK_RATE, device);
  cycles_per_ns_ = std::max(kilohertz / 1e6, 1.0);

  // Without this list, a counter that the machine lacks keeps every sample from completing.
  auto get = RIDGE_CUPTI_PARAMS(PmSampling_GetCounterAvailability,
                                .deviceIndex = static_cast<size_t>(device));
  cupti.Check(cupti.cuptiPmSamplingGetCounterAvailability(&get), "list the GPU's counters");
  list_.availability.resize(get.counterAvailabilityImageSize);
  get.pCounterAvailabilityImage = list_.availability.data();
  cupti.Check(cupti.cuptiPmSamplingGetCounterAvailability(&get), "list the GPU's counters");
}

const PmSampler::Pass& PmSampler::Prepare(uint32_t number) {
  Pass& pass = passes_.at(number);
  if (pass.host) return pass;
  pass.fitted = FitPass(list_, wanted_[number]);
  const CounterList::Host host = list_.MakeHost();
  if (pass.fitted.counters.empty() || pass.fitted.counters.front().name != kActivityCounter ||
      !list_.AddPass(host, NamesOf(pass.fitted))) {
    throw Error("CUPTI cannot read the activity of {}'s SMs on a timer", list_.chip);
  }
  pass.config = list_.ConfigOf(host);
  pass.host = host;
  return pass;
}

size_t PmSampler::ImageBytes(size_t samples) const {
  CounterNames names = NamesOf(passes_[setting_.pass].fitted);
  auto size = RIDGE_CUPTI_PARAMS(PmSampling_GetCounterDataSize, .pPmSamplingObject = object_,
                                 .pMetricNames = names.data(), .numMetrics = names.size(),
                                 .maxSamples = static_cast<uint32_t>(samples));
  cupti_.Check(cupti_.cuptiPmSamplingGetCounterDataSize(&size), "make room for samples");
  return size.counterDataSize;
}

void PmSampler::Configure(const Setting& setting) {
  Release();
  const Pass& pass = Prepare(setting.pass);
  setting_ = setting;
  auto enable = RIDGE_CUPTI_PARAMS(PmSampling_Enable, .deviceIndex = static_cast<size_t>(device_));
  cupti_.Check(cupti_.cuptiPmSamplingEnable(&enable), "enable the timer");
  object_ = enable.pPmSamplingObject;

  // The true size of an image is known only afterwards.
  const size_t in_buffer = BufferBytesOfSample(setting.interval_ns);
  const size_t in_images = setting.images * pass.fitted.counters.size() * 3400;
  // The images keep their memory for the next setting, so the buffer must never need it.
  const size_t buffer_bytes = std::min(setting.memory_bytes * in_buffer / (in_buffer + in_images),
                                       setting.memory_bytes / 4) >>
                              20 << 20;
  auto set = RIDGE_CUPTI_PARAMS(
      PmSampling_SetConfig, .pPmSamplingObject = object_, .configSize = pass.config.size(),
      .pConfig = pass.config.data(), .hardwareBufferSize = buffer_bytes,
      .samplingInterval = static_cast<uint64_t>(static_cast<double>(setting.interval_ns) *
                                                (pass.fitted.counts_cycles ? cycles_per_ns_ : 1)),
      .triggerMode = pass.fitted.counts_cycles ? CUPTI_PM_SAMPLING_TRIGGER_MODE_GPU_SYSCLK_INTERVAL
                                               : CUPTI_PM_SAMPLING_TRIGGER_MODE_GPU_TIME_INTERVAL);
  cupti_.Check(cupti_.cuptiPmSamplingSetConfig(&set), "set up the timer");

  constexpr size_t kSome = 256;
  const size_t sample_bytes = ImageBytes(kSome) / kSome;
  capacity_ = std::min((setting.memory_bytes - buffer_bytes) / setting.images / sample_bytes,
                       buffer_bytes / in_buffer);
  image_bytes_ = ImageBytes(capacity_);
  images_.reserve(setting.memory_bytes);
  images_.resize(setting.images * ((image_bytes_ + 63) / 64 * 64));
  for (size_t image = 0; image < setting.images; ++image) Clear(image);
}

void PmSampler::Release() {
  if (!object_) return;
  auto disable =
      RIDGE_CUPTI_PARAMS(PmSampling_Disable, .pPmSamplingObject = std::exchange(object_, nullptr));
  cupti_.cuptiPmSamplingDisable(&disable);
}

std::span<uint8_t> PmSampler::ImageAt(size_t image) {
  return std::span(images_).subspan(image * images_.size() / setting_.images, image_bytes_);
}

void PmSampler::Clear(size_t image) {
  auto clear =
      RIDGE_CUPTI_PARAMS(PmSampling_CounterDataImage_Initialize, .pPmSamplingObject = object_,
                         .counterDataSize = image_bytes_, .pCounterData = ImageAt(image).data());
  cupti_.Check(cupti_.cuptiPmSamplingCounterDataImageInitialize(&clear), "make room for samples");
}

void PmSampler::Start() {
  auto start = RIDGE_CUPTI_PARAMS(PmSampling_Start, .pPmSamplingObject = object_);
  cupti_.Check(cupti_.cuptiPmSamplingStart(&start), "start the timer");
}

void PmSampler::Stop() {
  auto stop = RIDGE_CUPTI_PARAMS(PmSampling_Stop, .pPmSamplingObject = object_);
  cupti_.Check(cupti_.cuptiPmSamplingStop(&stop), "stop the timer");
}

bool PmSampler::Decode(size_t image) {
  auto decode = RIDGE_CUPTI_PARAMS(PmSampling_DecodeData, .pPmSamplingObject = object_,
                                   .pCounterDataImage = ImageAt(image).data(),
                                   .counterDataImageSize = image_bytes_);
  return cupti_.cuptiPmSamplingDecodeData(&decode) == CUPTI_SUCCESS && !decode.overflow &&
         decode.decodeStopReason != CUPTI_PM_SAMPLING_DECODE_STOP_REASON_COUNTER_DATA_FULL;
}

std::vector<record::Burst> PmSampler::Evaluate(size_t image) {
  const Pass& pass = passes_[setting_.pass];
  const std::span<uint8_t> data = ImageAt(image);
  auto info = RIDGE_CUPTI_PARAMS(PmSampling_GetCounterDataInfo, .pCounterDataImage = data.data(),
                                 .counterDataImageSize = data.size());
  cupti_.Check(cupti_.cuptiPmSamplingGetCounterDataInfo(&info), "read its samples");

  record::Burst empty{.pass = setting_.pass,
                      .interval_ns = static_cast<uint64_t>(setting_.interval_ns)};
  for (const record::TimerCounter& counter : pass.fitted.counters)
    empty.counters.push_back(counter.name);
  CounterNames names = NamesOf(pass.fitted);
  std::vector<double> row(names.size());
  const auto evaluate = [&](size_t sample, size_t first, size_t count) {
    auto get = RIDGE_CUPTI_PARAMS(
        Profiler_Host_EvaluateToGpuValues, .pHostObject = pass.host.get(),
        .pCounterDataImage = data.data(), .counterDataImageSize = data.size(), .rangeIndex = sample,
        .ppMetricNames = &names[first], .numMetrics = count, .pMetricValues = &row[first]);
    cupti_.Check(cupti_.cuptiProfilerHostEvaluateToGpuValues(&get), "evaluate its samples");
  };

  std::vector<record::Burst> bursts;
  std::vector<double> rows;
  const int64_t to_1970_ns = record::SteadyTo1970();
  uint64_t end_ns = 0;
  for (size_t sample = 0; sample < info.numCompletedSamples; ++sample) {
    auto when = RIDGE_CUPTI_PARAMS(PmSampling_CounterData_GetSampleInfo,
                                   .pPmSamplingObject = object_, .pCounterDataImage = data.data(),
                                   .counterDataImageSize = data.size(), .sampleIndex = sample);
    cupti_.Check(cupti_.cuptiPmSamplingCounterDataGetSampleInfo(&when), "read its samples");
    // The first after a start reaches back to the last stop.
    const uint64_t length_ns = when.endTimestamp - when.startTimestamp;
    if (length_ns == 0 || length_ns > 4 * empty.interval_ns) continue;

    std::ranges::fill(row, 0);
    evaluate(sample, 0, 1);
    if (row[0] > 0 && names.size() > 1) evaluate(sample, 1, names.size() - 1);
    for (size_t i = 1; row[0] == 0 && i < names.size(); ++i) {
      if (!NeedsAnSm(empty.counters[i])) evaluate(sample, i, 1);
    }
    if (!std::ranges::all_of(row, [](double value) { return value >= 0 && value < 1e18; }))
      continue;

    if (std::exchange(end_ns, when.endTimestamp) != when.startTimestamp) {
      if (!bursts.empty()) StoreValues(std::exchange(rows, {}), bursts.back());
      bursts.emplace_back(empty).begin_ns = static_cast<int64_t>(when.startTimestamp) - to_1970_ns;
    }
    bursts.back().lengths_ns.push_back(length_ns);
    rows.insert(rows.end(), row.begin(), row.end());
  }
  if (!bursts.empty()) StoreValues(rows, bursts.back());
  Clear(image);
  return bursts;
}

}  // namespace ridge::collector::cuda
