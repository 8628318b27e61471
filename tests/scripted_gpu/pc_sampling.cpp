#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <span>
#include <utility>

#include <cupti_pcsampling.h>

#include "gpu.hpp"

namespace scripted {
namespace {

constexpr std::array kReasons = {"smsp__pcsamp_sample_count",
                                 "smsp__pcsamp_warps_issue_stalled_selected",
                                 "smsp__pcsamp_warps_issue_stalled_long_scoreboard",
                                 "smsp__pcsamp_warps_issue_stalled_long_scoreboard_not_issued"};

struct Place {
  Kernel* kernel;
  uint64_t offset;
  std::array<uint32_t, kReasons.size()> samples;
};

struct State {
  bool is_enabled = false, is_running = false, has_overflowed = false;
  uint32_t period = 0;
  std::vector<uint32_t> reasons;
  CUpti_PCSamplingData* batch = nullptr;
  std::deque<Place> places;
  uint64_t module = 0;
};
State& state = *new State;

// One place at a time, so that a launch's samples take several batches.
CUptiResult Fill(CUpti_PCSamplingData& batch) {
  batch.totalNumPcs = std::min<size_t>(state.places.size(), 1);
  batch.remainingNumPcs = state.places.size() - batch.totalNumPcs;
  if (state.places.empty()) return CUPTI_SUCCESS;
  const Place place = state.places.front();
  state.places.pop_front();
  CUpti_PCSamplingPCData& data = batch.pPcData[0];
  data.cubinCrc = state.module;
  data.pcOffset = place.offset;
  data.functionIndex = std::hash<std::string>()(place.kernel->name);
  data.functionName = place.kernel->name.data();
  data.stallReasonCount = 0;
  for (const uint32_t reason : state.reasons) {
    data.stallReason[data.stallReasonCount++] = {reason, place.samples.at(reason)};
  }
  return CUPTI_SUCCESS;
}

}  // namespace

bool IsSampling() { return state.is_enabled; }

void SampleKernel(const Node& node, uint64_t work) {
  if (!state.is_running) return;
  const auto count = static_cast<uint32_t>(work * 16384 >> state.period);
  if (count > 1000) state.has_overflowed = true;
  state.places.push_back({node.kernel, 0x10, {count, count, 0, 0}});
  state.places.push_back({node.kernel, 0x20, {4 * count, count, 3 * count, 2 * count}});
}

}  // namespace scripted

using namespace scripted;

CUptiResult cuptiPCSamplingEnable(CUpti_PCSamplingEnableParams*) {
  if (IsSetTo("denied")) return CUPTI_ERROR_INSUFFICIENT_PRIVILEGES;
  state.is_enabled = true;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPCSamplingDisable(CUpti_PCSamplingDisableParams*) {
  state = {.module = state.module};
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPCSamplingGetNumStallReasons(CUpti_PCSamplingGetNumStallReasonsParams* call) {
  *call->numStallReasons = kReasons.size();
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPCSamplingGetStallReasons(CUpti_PCSamplingGetStallReasonsParams* call) {
  for (uint32_t i = 0; i < kReasons.size(); ++i) {
    call->stallReasonIndex[i] = i;
    std::strncpy(call->stallReasons[i], kReasons[i], CUPTI_STALL_REASON_STRING_SIZE - 1);
  }
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPCSamplingSetConfigurationAttribute(
    CUpti_PCSamplingConfigurationInfoParams* call) {
  for (const auto& [type, status, value] :
       std::span(call->pPCSamplingConfigurationInfo, call->numAttributes)) {
    if (type == CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_PERIOD) {
      state.period = value.samplingPeriodData.samplingPeriod;
    } else if (type == CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_STALL_REASON) {
      const auto& [count, indices] = value.stallReasonData;
      state.reasons.assign(indices, indices + count);
    } else if (type == CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_DATA_BUFFER) {
      state.batch =
          static_cast<CUpti_PCSamplingData*>(value.samplingDataBufferData.samplingDataBuffer);
    }
  }
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPCSamplingStart(CUpti_PCSamplingStartParams*) {
  return std::exchange(state.is_running, true) || IsCapturing() ? CUPTI_ERROR_INVALID_OPERATION
                                                                : CUPTI_SUCCESS;
}

CUptiResult cuptiPCSamplingStop(CUpti_PCSamplingStopParams*) {
  state.is_running = false;
  return Fill(*state.batch);
}

CUptiResult cuptiPCSamplingGetData(CUpti_PCSamplingGetDataParams* call) {
  if (state.has_overflowed) return CUPTI_ERROR_OUT_OF_MEMORY;
  auto& fetched = *static_cast<CUpti_PCSamplingData*>(call->pcSamplingData);
  fetched.totalNumPcs = state.batch->totalNumPcs;
  std::swap(fetched.pPcData[0], state.batch->pPcData[0]);
  return Fill(*state.batch);
}

// Samples fall in the module that was loaded last.
CUptiResult cuptiGetCubinCrc(CUpti_GetCubinCrcParams* call) {
  call->cubinCrc = ++state.module;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetSassToSourceCorrelation(CUpti_GetSassToSourceCorrelationParams* call) {
  call->dirName = strdup("/src");
  call->fileName = strdup("module.cu");
  call->lineNumber = call->pcOffset / 16;
  return CUPTI_SUCCESS;
}
