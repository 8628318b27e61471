#include "cuda/pc_sampling/pc_sampling_unit.hpp"

#include <array>
#include <bit>
#include <span>
#include <string_view>

#include "base/error.hpp"

namespace ridge::collector::cuda {
namespace {

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is part of two names.
#define RIDGE_SAMPLING_PARAMS(call, ...)                                     \
  CUpti_PCSampling##call##Params {                                           \
    .size = CUpti_PCSampling##call##ParamsSize, .ctx = context_, __VA_ARGS__ \
  }
#define RIDGE_ATTRIBUTE(name) CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_##name

constexpr size_t kPlacesPerBatch = 128;
constexpr size_t kHardwareBufferBytes = size_t{128} << 20;
constexpr size_t kScratchBufferBytes = size_t{16} << 20;

// Empty for the totals, and for the counters that repeat a part of another's samples.
std::string StateOf(std::string_view counter) {
  constexpr std::string_view kPrefix = "smsp__pcsamp_warps_issue_stalled_";
  if (!counter.starts_with(kPrefix) || counter.ends_with("_not_issued")) return "";
  counter.remove_prefix(kPrefix.size());
  return std::string(counter == "selected" ? "issued" : counter);
}

}  // namespace

PcSamplingUnit::PcSamplingUnit(const Cupti& cupti, CUcontext context, uint64_t cycles)
    : cupti_(cupti), context_(context) {
  auto enable = RIDGE_SAMPLING_PARAMS(Enable);
  cupti_.Check(cupti_.cuptiPCSamplingEnable(&enable), "enable PC sampling");
  try {
    FindStates();
    next_.MakeRoom(states_.size());
    fetched_.MakeRoom(states_.size());
    Configure(cycles);
  } catch (const Error&) {
    Disable();
    throw;
  }
}

PcSamplingUnit::~PcSamplingUnit() { Disable(); }

void PcSamplingUnit::Disable() {
  auto disable = RIDGE_SAMPLING_PARAMS(Disable);
  cupti_.cuptiPCSamplingDisable(&disable);
}

void PcSamplingUnit::FindStates() {
  size_t count = 0;
  auto how_many = RIDGE_SAMPLING_PARAMS(GetNumStallReasons, .numStallReasons = &count);
  cupti_.Check(cupti_.cuptiPCSamplingGetNumStallReasons(&how_many), "list the stall reasons");
  std::vector<uint32_t> indices(count);
  std::vector<std::array<char, CUPTI_STALL_REASON_STRING_SIZE>> texts(count);
  std::vector<char*> names;
  names.reserve(count);
  for (auto& text : texts) names.push_back(text.data());
  auto list =
      RIDGE_SAMPLING_PARAMS(GetStallReasons, .numStallReasons = count,
                            .stallReasonIndex = indices.data(), .stallReasons = names.data());
  cupti_.Check(cupti_.cuptiPCSamplingGetStallReasons(&list), "list the stall reasons");
  for (size_t i = 0; i < count; ++i) {
    if (std::string state = StateOf(names[i]); !state.empty()) states_[indices[i]] = state;
  }
  if (states_.empty()) throw Error("CUPTI knows no stall reasons for this GPU");
}

void PcSamplingUnit::Batch::MakeRoom(size_t states) {
  counts.resize(kPlacesPerBatch * states);
  for (size_t i = 0; i < kPlacesPerBatch; ++i) {
    places.push_back({.size = sizeof(CUpti_PCSamplingPCData), .stallReason = &counts[i * states]});
  }
  data = {.size = sizeof data, .collectNumPcs = places.size(), .pPcData = places.data()};
}

void PcSamplingUnit::Configure(uint64_t cycles) {
  std::vector<uint32_t> indices;
  indices.reserve(states_.size());
  for (const auto& [index, state] : states_) indices.push_back(index);
  std::vector<CUpti_PCSamplingConfigurationInfo> attributes;
  const auto add = [&](CUpti_PCSamplingConfigurationAttributeType type) -> auto& {
    return attributes.emplace_back(CUpti_PCSamplingConfigurationInfo{type}).attributeData;
  };
  add(RIDGE_ATTRIBUTE(SAMPLING_PERIOD)).samplingPeriodData = {
      static_cast<uint32_t>(std::countr_zero(cycles))};
  add(RIDGE_ATTRIBUTE(STALL_REASON)).stallReasonData = {indices.size(), indices.data()};
  add(RIDGE_ATTRIBUTE(HARDWARE_BUFFER_SIZE)).hardwareBufferSizeData = {kHardwareBufferBytes};
  add(RIDGE_ATTRIBUTE(SCRATCH_BUFFER_SIZE)).scratchBufferSizeData = {kScratchBufferBytes};
  add(RIDGE_ATTRIBUTE(SAMPLING_DATA_BUFFER)).samplingDataBufferData = {&next_.data};
  add(RIDGE_ATTRIBUTE(ENABLE_START_STOP_CONTROL)).enableStartStopControlData = {1};
  auto set = RIDGE_SAMPLING_PARAMS(ConfigurationInfo, .numAttributes = attributes.size(),
                                   .pPCSamplingConfigurationInfo = attributes.data());
  cupti_.Check(cupti_.cuptiPCSamplingSetConfigurationAttribute(&set), "set up PC sampling");
}

void PcSamplingUnit::Start() {
  auto start = RIDGE_SAMPLING_PARAMS(Start);
  cupti_.Check(cupti_.cuptiPCSamplingStart(&start), "start PC sampling");
}

bool PcSamplingUnit::Stop(const Receiver& receive) {
  auto stop = RIDGE_SAMPLING_PARAMS(Stop);
  cupti_.Check(cupti_.cuptiPCSamplingStop(&stop), "stop PC sampling");
  bool is_whole = true;
  do {
    auto get = RIDGE_SAMPLING_PARAMS(GetData, .pcSamplingData = &fetched_.data);
    const CUptiResult result = cupti_.cuptiPCSamplingGetData(&get);
    if (result == CUPTI_ERROR_OUT_OF_MEMORY) return false;
    cupti_.Check(result, "fetch the PC samples");
    is_whole = is_whole && fetched_.data.droppedSamples == 0;
    HandOver(receive);
  } while (fetched_.data.totalNumPcs > 0 &&
           next_.data.totalNumPcs + next_.data.remainingNumPcs > 0);
  return is_whole;
}

void PcSamplingUnit::HandOver(const Receiver& receive) const {
  for (const auto& place : std::span(fetched_.places).first(fetched_.data.totalNumPcs)) {
    for (const auto& reason : std::span(+place.stallReason, size_t{place.stallReasonCount})) {
      const auto state = states_.find(uint32_t{reason.pcSamplingStallReasonIndex});
      if (state != states_.end() && reason.samples > 0)
        receive(place, state->second, reason.samples);
    }
  }
}

}  // namespace ridge::collector::cuda
