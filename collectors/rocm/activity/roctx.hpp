#pragma once

#include <cstdint>
#include <map>
#include <mutex>

#include "core/ranges.hpp"
#include "rocm/api/abi.hpp"

namespace ridge::collector::rocm {

// Passes the program's ROCTX calls on to core/ranges.hpp. Any thread may call it.
class Roctx {
 public:
  void OnCall(const abi::TracingRecord& record) {
    if (record.phase != abi::Phase::kExit) return;
    const auto& call = *static_cast<const abi::MarkerCall*>(record.payload);
    const auto name = [&] { return call.args.message ? call.args.message : ""; };
    if (record.operation == abi::kMark) Mark(name());
    if (record.operation == abi::kRangePush) PushRange(this, name());
    if (record.operation == abi::kRangePop) PopRange(this);
    const std::lock_guard lock(mutex_);
    if (record.operation == abi::kRangeStart) started_[call.retval] = StartRange(name());
    if (record.operation == abi::kRangeStop) {
      if (const auto range = started_.extract(call.args.range)) EndRange(range.mapped());
    }
  }

 private:
  std::mutex mutex_;
  std::map<uint64_t, uint64_t> started_;  // From ROCTX's ids to ours.
};

}  // namespace ridge::collector::rocm
