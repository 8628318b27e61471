#include "isa/waits.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/text.hpp"

namespace ridge::isa {
namespace {

// No counter of either vendor goes higher.
constexpr size_t kMostInFlight = 64;

// A reading of a wave's clocks, from the start of the current block.
struct Time {
  int64_t instructions = 0;
  int64_t work = 0;     // Cycles spent issuing.
  int64_t elapsed = 0;  // Those and the stalls.
};

struct InFlight {
  InstructionIndex instruction = 0;
  Kind kind = Kind::kMemory;
  uint8_t queue = kNoQueue;
  int64_t number = 0;  // The length that its queue had reached with it.
  Time issued;
};

bool Uses(const Operation& user, const Operation& load) {
  if (load.register_count == 0 || !load.registers[0].is_written) return false;
  const RegisterRange& result = load.registers[0];
  return std::ranges::any_of(user.Registers(), [&](const RegisterRange& range) {
    return range.first < result.End() && result.first < range.End();
  });
}

class Tracker {
 public:
  Tracker(Maker maker, std::span<const Operation> operations, const ControlFlow& flow,
          std::span<const Step> steps)
      : maker_(maker),
        operations_(operations),
        flow_(flow),
        steps_(steps),
        incoming_(flow.blocks.size()),
        slots_(operations.size()) {}

  std::vector<Wait> Run() {
    // The first pass only finds what each loop carries into its next trip.
    for (const BlockIndex block : flow_.order) {
      if (flow_.blocks[block].loop != kNone) RunBlock(block);
    }
    is_recording_ = true;
    for (const BlockIndex block : flow_.order) RunBlock(block);
    std::ranges::stable_sort(waits_, {}, &Wait::instruction);
    return std::move(waits_);
  }

 private:
  void RunBlock(BlockIndex block) {
    in_flight_ = std::exchange(incoming_[block], {});
    now_ = {};
    queue_lengths_ = {};
    partial_stalls_ = {};
    for (InstructionIndex i = flow_.blocks[block].begin; i < flow_.blocks[block].end; ++i) Issue(i);
    for (InFlight& load : in_flight_) {
      load.number -= queue_lengths_[load.queue];
      load.issued = {load.issued.instructions - now_.instructions, load.issued.work - now_.work,
                     load.issued.elapsed - now_.elapsed};
    }
    for (const BlockIndex next : flow_.successors[block]) PassOn(flow_.blocks[block].loop, next);
  }

  void Issue(InstructionIndex index) {
    const Operation& operation = operations_[index];
    if (operation.waits || has_implicit_waits_) Retire(index);
    if (operation.flow == Flow::kCall) in_flight_.clear();
    now_.instructions += operation.kind == Kind::kWait || operation.kind == Kind::kNop ? 0 : 1;
    now_.work += operation.cycles;
    now_.elapsed += operation.cycles;
    if (operation.queue == kNoQueue && !operation.is_awaited_by_use) return;
    has_implicit_waits_ = has_implicit_waits_ || operation.is_awaited_by_use;
    const int64_t number = queue_lengths_[operation.queue] + 1;
    if (!operation.joins_next) queue_lengths_[operation.queue] = number;
    if (operation.is_store && !operation.is_load) return;
    if (in_flight_.size() >= kMostInFlight) in_flight_.erase(in_flight_.begin());
    const Kind kind = operation.is_load ? operation.kind : Kind::kVector;
    in_flight_.push_back({index, kind, operation.queue, number, now_});
  }

  void Retire(InstructionIndex index) {
    const Operation& waiter = operations_[index];
    retired_.clear();
    std::erase_if(in_flight_, [&](const InFlight& load) {
      const bool is_done = load.queue == kNoQueue ? Uses(waiter, operations_[load.instruction])
                                                  : waiter.allowed[load.queue] != kAnyNumber &&
                                                        queue_lengths_[load.queue] - load.number >=
                                                            waiter.allowed[load.queue];
      if (is_done) retired_.push_back(load);
      return is_done;
    });
    if (retired_.empty()) return;
    // The slowest kind goes first, as its stall covers those of the others.
    for (const Kind kind :
         {Kind::kMemory, Kind::kScratch, Kind::kConstant, Kind::kLds, Kind::kVector}) {
      Await(index, kind);
    }
  }

  void Await(InstructionIndex index, Kind kind) {
    const auto shared_loop = [&](const InFlight& load) {
      return flow_.Common(steps_[load.instruction].loop, steps_[index].loop);
    };
    const auto recency = [&](const InFlight& load) {
      return std::pair(flow_.Depth(shared_loop(load)), load.issued.instructions);
    };
    const InFlight* last = nullptr;
    for (const InFlight& load : retired_) {
      if (load.kind == kind && (!last || recency(load) > recency(*last))) last = &load;
    }
    if (!last) return;
    const int64_t stall =
        std::max<int64_t>(0, Latency(maker_, kind) - (now_.elapsed - last->issued.elapsed));
    now_.elapsed += stall;
    if (!is_recording_) return;

    Wait wait{.instruction = index,
              .kind = kind,
              .is_full = std::ranges::none_of(in_flight_,
                                              [&](const InFlight& load) {
                                                return load.kind == kind &&
                                                       recency(load) > recency(*last);
                                              }),
              .loop = shared_loop(*last),
              .instructions_between =
                  static_cast<uint32_t>(now_.instructions - last->issued.instructions),
              .cycles_between = static_cast<uint64_t>(now_.work - last->issued.work)};
    uint64_t& stalls = partial_stalls_[static_cast<size_t>(kind)];
    stalls += stall;
    if (wait.is_full) wait.stall_cycles = std::exchange(stalls, 0);
    for (const InFlight& load : retired_) {
      if (load.kind == kind && &load != last && shared_loop(load) == wait.loop) {
        wait.loads.push_back(load.instruction);
      }
    }
    wait.loads.push_back(last->instruction);
    waits_.push_back(std::move(wait));
  }

  // Where paths meet, a load has the most time behind it that any of them gives it.
  void PassOn(LoopIndex from_loop, BlockIndex next) {
    const Block& to = flow_.blocks[next];
    const bool is_back_edge = to.loop != kNone && flow_.loops[to.loop].header == to.begin &&
                              flow_.Common(from_loop, to.loop) == to.loop;
    if (is_recording_ ? is_back_edge : to.loop == kNone) return;
    std::vector<InFlight>& merged = incoming_[next];
    for (size_t i = 0; i < merged.size(); ++i) slots_[merged[i].instruction] = i;
    for (InFlight load : in_flight_) {
      const LoopIndex own_loop = steps_[load.instruction].loop;
      if (is_back_edge && flow_.Common(own_loop, to.loop) != to.loop) continue;
      if (Leaves(from_loop, to.loop) && Leaves(from_loop, own_loop)) {
        const auto other_trips = static_cast<int64_t>(
            static_cast<double>(flow_.loops[from_loop].cycles) * (Frequency(1) - 1));
        load.issued.work -= other_trips;
        load.issued.elapsed -= other_trips;
      }
      uint8_t& slot = slots_[load.instruction];
      if (slot < merged.size() && merged[slot].instruction == load.instruction) {
        merged[slot].number = std::max(merged[slot].number, load.number);
        if (load.issued.elapsed < merged[slot].issued.elapsed) merged[slot].issued = load.issued;
      } else if (merged.size() < kMostInFlight) {
        slot = merged.size();
        merged.push_back(load);
      }
    }
  }

  [[nodiscard]] bool Leaves(LoopIndex from, LoopIndex to) const {
    return flow_.Common(from, to) != from;
  }

  Maker maker_;
  std::span<const Operation> operations_;
  const ControlFlow& flow_;
  std::span<const Step> steps_;
  std::vector<std::vector<InFlight>> incoming_;  // For each block that has yet to run.
  std::vector<uint8_t> slots_;  // For each load, its place in the list being merged.
  bool is_recording_ = false;
  bool has_implicit_waits_ = false;
  std::vector<Wait> waits_;

  std::vector<InFlight> in_flight_;
  std::vector<InFlight> retired_;
  Time now_;
  std::array<int64_t, kQueueCount + 1> queue_lengths_{};
  std::array<uint64_t, kKindNames.size()> partial_stalls_{};
};

}  // namespace

std::string WorkBetween(const Wait& wait) {
  if (wait.instructions_between == 0) return "no independent work";
  return Format("{} ({} cycles) of work", Count(wait.instructions_between, "instruction"),
                wait.cycles_between);
}

uint32_t Latency(Maker maker, Kind kind) {
  switch (kind) {
    case Kind::kMemory:
      return 800;
    case Kind::kScratch:
      return 200;
    case Kind::kConstant:
      return maker == Maker::kAmd ? 200 : 0;
    case Kind::kLds:
      return maker == Maker::kAmd ? 64 : 32;
    default:
      return 0;
  }
}

std::vector<Wait> FindWaits(Maker maker, std::span<const Operation> operations,
                            const ControlFlow& flow, std::span<const Step> steps) {
  return Tracker(maker, operations, flow, steps).Run();
}

}  // namespace ridge::isa
