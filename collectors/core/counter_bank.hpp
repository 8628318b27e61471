#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "base/error.hpp"
#include "record/records.hpp"

namespace ridge::collector {

// Someone else holds the counters; they may be free later.
class CountersBusy : public Error {
 public:
  using Error::Error;
};

// The hardware counters of one GPU context. A block is the launches between a start and its stop;
// each of them runs alone. Every function may throw Error.
class CounterBank {
 public:
  // Gives each launch's readings. It is slow, and may be called on any thread.
  using Evaluation = std::function<std::vector<std::vector<record::Reading>>()>;

  virtual ~CounterBank() = default;

  // Whether all earlier work has ended, after a wait that may give up. Opening, closing and
  // starting wait for that without limit, so they need this first.
  virtual bool AwaitIdle() = 0;

  // Hands on the times of the launches that have ended.
  virtual void FlushTimes() = 0;
  // Whether a timer reads the counters while they are not reserved.
  [[nodiscard]] virtual bool HasTimer() const = 0;

  // Reserves the counters for the first `passes` of the plan, in place of any reserved before.
  virtual void Open(size_t passes) = 0;
  virtual void Close() = 0;

  // The pass that is cheapest to start; those after it, going round, cost more and more.
  [[nodiscard]] virtual size_t NextPass() const = 0;
  [[nodiscard]] virtual size_t BlockCapacity() const = 0;
  virtual void StartPass(size_t pass) = 0;

  // Whether the context's memory can be saved and restored quickly.
  [[nodiscard]] virtual bool HasRoomForReplay() const = 0;
  // Starts a block of one launch, which is run once for each open pass.
  virtual void StartReplay() = 0;

  virtual Evaluation Stop(size_t launches) = 0;
};

}  // namespace ridge::collector
