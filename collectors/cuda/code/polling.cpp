#include "cuda/code/polling.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <optional>
#include <vector>

// NVIDIA does not publish the encoding. These fields are as nvdisasm reads them, and the tests
// check them on the compiler's output for each architecture.
namespace ridge::collector::cuda {
namespace {

constexpr size_t kInstructionBytes = 16;
constexpr unsigned kOldestSm = 80;
constexpr unsigned kNewestSm = 121;

enum class Role : uint8_t {
  kOther,
  kPlainLoad,
  kFreshLoad,  // It sees what others have written.
  kTicket,     // So does this, but it is mostly there to count, or to spare the cache.
  kFence,      // Later plain loads are fresh.
  kPause,
  kStore,
  kBranch,
  kCall,
  kBlindCall,
  kBlindBranch,
  kEnd,
};

class Instruction {
 public:
  Instruction(std::string_view code, size_t index) {
    std::memcpy(&bits_, code.data() + index * kInstructionBytes, kInstructionBytes);
  }

  [[nodiscard]] Role GetRole() const {
    switch (Field(0, 9)) {
      case 0x17e:  // LDG of 256 bits
      case 0x180:  // LD
      case 0x181:  // LDG
        return RoleOfLoad();
      case 0x1a4:  // LDGMC
      case 0x1a5:
        return Role::kFreshLoad;
      case 0x198:  // SULD
      case 0x199:
      case 0x19a:
        return Role::kPlainLoad;
      case 0x18a:  // ATOM
      case 0x1a2:
      case 0x1a3:  // ATOMG
      case 0x1a8:
        return RoleOfAtomic(Adds());
      case 0x18b:  // Their compare-and-swap
      case 0x1a9:
        return RoleOfAtomic(false);
      case 0x18f:  // CCTL
        return Role::kFence;
      case 0x192:  // MEMBAR, for the block or beyond
        return Field(76, 3) == 0 ? Role::kPause : Role::kFence;
      case 0x15d:  // NANOSLEEP
        return Role::kPause;
      case 0x17f:  // STG of 256 bits
      case 0x185:  // ST
      case 0x186:  // STG
      case 0x188:  // STS
        return Role::kStore;
      case 0x147:  // BRA
        return Role::kBranch;
      case 0x143:  // CALL.ABS
        return Role::kBlindCall;
      case 0x144:  // CALL.REL
        return HasImmediate() ? Role::kCall : Role::kBlindCall;
      case 0x149:  // BRX
      case 0x14a:  // JMP
      case 0x14c:  // JMX
      case 0x158:  // BRXU
      case 0x159:  // JMXU
        return Role::kBlindBranch;
      case 0x14d:  // EXIT
      case 0x150:  // RET
        return Role::kEnd;
      default:
        return Role::kOther;
    }
  }

  // Of a branch or an end: it has no guard, second predicate, mode or uniform operand.
  [[nodiscard]] bool IsUnconditional() const {
    constexpr uint64_t kTrue = 7;
    return HasImmediate() && Field(12, 4) == kTrue && Field(87, 5) == kTrue && Field(32, 2) == 0;
  }

  // Of a branch or call, in instructions from the next one.
  [[nodiscard]] int64_t Distance(unsigned sm) const {
    const int64_t high = static_cast<int64_t>(Field(34, 48) << 16) >> 16;
    const int64_t words = sm < 90 ? high : high * 256 + static_cast<int64_t>(Field(16, 8));
    return words / 4;
  }

 private:
  static constexpr uint64_t kZeroRegister = 255;

  [[nodiscard]] Role RoleOfLoad() const {
    constexpr uint64_t kWeak = 0;
    constexpr uint64_t kConstant = 4;
    constexpr uint64_t kLastUse = 3;
    constexpr uint64_t kNoAllocation = 5;
    if (Field(77, 4) != kWeak && Field(77, 4) != kConstant) return Role::kFreshLoad;
    return Field(84, 3) == kLastUse || Field(84, 3) == kNoAllocation ? Role::kTicket
                                                                     : Role::kPlainLoad;
  }

  [[nodiscard]] Role RoleOfAtomic(bool adds) const {
    if (Field(16, 8) == kZeroRegister) return Role::kOther;  // Its result is not used.
    return adds ? Role::kTicket : Role::kFreshLoad;
  }

  [[nodiscard]] bool Adds() const { return Field(87, 4) == 0 && Field(32, 8) != kZeroRegister; }

  [[nodiscard]] uint64_t Field(int first, int bits) const {
    return static_cast<uint64_t>(bits_ >> first) & ((uint64_t{1} << bits) - 1);
  }
  [[nodiscard]] bool HasImmediate() const { return Field(9, 3) == 4; }

  __uint128_t bits_ = 0;
};

bool BringsNews(Role role) {
  return role == Role::kFreshLoad || role == Role::kTicket || role == Role::kFence;
}

// Real control flow is needed: Hopper's waits on a barrier branch back from the end of the kernel,
// across code that is in no loop.
class Flow {
 public:
  // Nothing if a branch leads out of the code, or to a place that it does not show.
  static std::optional<Flow> Of(std::string_view code, const std::vector<Role>& roles,
                                unsigned sm) {
    Flow flow(roles.size());
    for (size_t i = 0; i < roles.size(); ++i) {
      const Instruction instruction(code, i);
      if (roles[i] == Role::kBlindBranch) return std::nullopt;
      if (roles[i] == Role::kBranch || roles[i] == Role::kCall) {
        const size_t target = i + 1 + static_cast<size_t>(instruction.Distance(sm));
        if (target >= roles.size()) return std::nullopt;
        flow.jumps_[i] = target;
        flow.jumps_to_[target].push_back(i);
      }
      const bool leaves = roles[i] == Role::kBranch || roles[i] == Role::kEnd;
      flow.goes_on_[i] = i + 1 < roles.size() && !(leaves && instruction.IsUnconditional());
    }
    return flow;
  }

  void EndAt(size_t instruction) { goes_on_[instruction] = false; }

  [[nodiscard]] size_t TargetOf(size_t jump) const { return *jumps_[jump]; }

  // `first` and all that can run after it.
  [[nodiscard]] std::vector<size_t> From(size_t first) const {
    return Walk(first, [&](size_t i, auto visit) {
      if (goes_on_[i]) visit(i + 1);
      if (jumps_[i]) visit(*jumps_[i]);
    });
  }

  // The outermost loop around `member`, or else that alone.
  [[nodiscard]] std::vector<size_t> LoopOf(size_t member) const {
    std::vector<bool> follows(jumps_.size());
    for (const size_t i : From(member)) follows[i] = true;
    return Walk(member, [&](size_t i, auto visit) {
      if (i > 0 && goes_on_[i - 1] && follows[i - 1]) visit(i - 1);
      for (const size_t jump : jumps_to_[i]) {
        if (follows[jump]) visit(jump);
      }
    });
  }

 private:
  explicit Flow(size_t size) : goes_on_(size), jumps_(size), jumps_to_(size) {}

  template <typename Neighbours>
  [[nodiscard]] std::vector<size_t> Walk(size_t first, Neighbours neighbours) const {
    std::vector<size_t> found = {first};
    std::vector<bool> is_found(jumps_.size());
    is_found[first] = true;
    for (size_t next = 0; next < found.size(); ++next) {
      neighbours(found[next], [&](size_t i) {
        if (!is_found[i]) found.push_back(i);
        is_found[i] = true;
      });
    }
    return found;
  }

  std::vector<bool> goes_on_;
  std::vector<std::optional<size_t>> jumps_;
  std::vector<std::vector<size_t>> jumps_to_;
};

// Every loop has a jump that leads back.
std::vector<std::vector<size_t>> LoopsOf(const Flow& flow, const std::vector<Role>& roles) {
  std::vector<std::vector<size_t>> loops;
  std::vector<bool> is_placed(roles.size());
  for (size_t i = 0; i < roles.size(); ++i) {
    const bool jumps = roles[i] == Role::kBranch || roles[i] == Role::kCall;
    if (!jumps || is_placed[i] || flow.TargetOf(i) > i) continue;
    std::vector<size_t> loop = flow.LoopOf(i);
    for (const size_t member : loop) is_placed[member] = true;
    if (loop.size() > 1) loops.push_back(std::move(loop));
  }
  return loops;
}

}  // namespace

Polling FindPolling(std::string_view code, unsigned sm) {
  if (sm < kOldestSm || sm > kNewestSm || code.empty()) return {};
  std::vector<Role> roles(code.size() / kInstructionBytes);
  for (size_t i = 0; i < roles.size(); ++i) roles[i] = Instruction(code, i).GetRole();
  Polling found{.reads_news = std::ranges::any_of(roles, BringsNews),
                .polls = false,
                .calls_in_loop = std::ranges::count(roles, Role::kBlindCall) > 0};
  if (!found.reads_news && !found.calls_in_loop && std::ranges::count(roles, Role::kPause) == 0)
    return found;
  std::optional<Flow> flow = Flow::Of(code, roles, sm);
  if (!flow) {
    found.polls = found.reads_news;
    return found;
  }

  const auto role_of = [&](size_t i) { return roles[i]; };
  const auto calls_for_news = [&](size_t i) {
    return found.reads_news && roles[i] == Role::kCall &&
           std::ranges::any_of(flow->From(flow->TargetOf(i)), BringsNews, role_of);
  };
  const auto has = [&](const std::vector<size_t>& loop, Role role) {
    return std::ranges::count(loop, role, role_of) > 0;
  };
  found.calls_in_loop = false;
  for (const std::vector<size_t>& loop : LoopsOf(*flow, roles)) {
    found.calls_in_loop |= has(loop, Role::kBlindCall);
    found.polls |= has(loop, Role::kFreshLoad) ||
                   (has(loop, Role::kFence) && has(loop, Role::kPlainLoad)) ||
                   std::ranges::any_of(loop, calls_for_news);
  }
  // Weaker signs count in a loop that can go round without storing anything.
  for (size_t i = 0; i < roles.size(); ++i) {
    if (roles[i] == Role::kStore) flow->EndAt(i);
  }
  for (const std::vector<size_t>& loop : LoopsOf(*flow, roles)) {
    found.polls |=
        has(loop, Role::kTicket) || (has(loop, Role::kPause) && has(loop, Role::kPlainLoad));
  }
  return found;
}

}  // namespace ridge::collector::cuda
