#include "core/sites/native_frames.hpp"

#include <algorithm>
#include <array>
#include <ranges>
#include <string_view>
#include <vector>

#include <unwind.h>

#include "core/sites/loaded_files.hpp"
#include "record/source_frame.hpp"

namespace ridge::collector {
namespace {

constexpr size_t kDeepest = 192;
constexpr size_t kMostRests = 1 << 16;

struct Caller {
  uint64_t return_address = 0;
  const uint64_t* slot = nullptr;  // Where that is saved; null if it is not found.
};

struct Walk {
  uintptr_t bottom = 0;  // Of the frame before.
  std::vector<Caller> callers;
};

// A frame's return address lies in the frame of the function that it called: on x86, at its top.
[[gnu::no_sanitize_address]] _Unwind_Reason_Code AddCaller(_Unwind_Context* frame, void* data) {
  Walk& walk = *static_cast<Walk*>(data);
  const uintptr_t top = _Unwind_GetCFA(frame);
  Caller caller{_Unwind_GetIP(frame)};
  if (caller.return_address == 0 || (walk.callers.empty() && top <= walk.bottom))
    return _URC_NO_REASON;
  // A signal's handler or a coroutine may have a stack of its own, with nothing between the two.
  constexpr uintptr_t kPage = 4096;
  const uintptr_t lowest = top - walk.bottom < kPage ? walk.bottom : top - 8;
  for (uintptr_t at = top - 8; at >= lowest && !caller.slot; at -= 8) {
    const auto* slot = reinterpret_cast<const uint64_t*>(at);  // NOLINT(performance-no-int-to-ptr)
    if (*slot == caller.return_address) caller.slot = slot;
  }
  walk.bottom = top;
  walk.callers.push_back(caller);
  return walk.callers.size() < kDeepest ? _URC_NO_REASON : _URC_END_OF_STACK;
}

// The libraries between the program's call and this one.
bool IsBehindTheApi(std::string_view path) {
  constexpr auto kLibraries = std::to_array<std::string_view>(
      {"libridge_", "libVkLayer_", "libvulkan.", "libcupti.", "libcuda.", "libcudart",
       "libamdhip64", "libhsa-runtime", "librocprofiler"});
  const std::string_view name = path.substr(path.rfind('/') + 1);
  return std::ranges::any_of(kLibraries, [&](auto start) { return name.starts_with(start); });
}

}  // namespace

[[gnu::noinline]] uint32_t NativeFrames::Site() {
  const auto bottom = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  const uint64_t key = Mix(2, bottom);
  const std::optional<uint32_t> known = Recognise(key);
  // Not a tail call, which would take this frame off the stack.
  const volatile uint32_t site = known ? *known : Learn(key, bottom);
  return site;
}

// Each slot is read only once those inside it have matched, so it is still part of the stack.
[[gnu::no_sanitize_address]] std::optional<uint32_t> NativeFrames::Recognise(uint64_t key) {
  const std::lock_guard lock(mutex_);
  for (auto rest = rests_.find(key); rest != rests_.end(); rest = rests_.find(key)) {
    if (!rest->second.slot) return rest->second.site;
    key = Mix(key, *rest->second.slot);
  }
  return std::nullopt;
}

uint32_t NativeFrames::Learn(uint64_t key, uintptr_t bottom) {
  Walk walk{bottom};
  _Unwind_Backtrace(AddCaller, &walk);
  const auto programs = std::ranges::find_if_not(walk.callers, [](const Caller& caller) {
    return IsBehindTheApi(Locate(caller.return_address).path);
  });
  uint32_t site = 0;
  for (const Caller& caller :
       std::ranges::subrange(programs, walk.callers.end()) | std::views::reverse) {
    site = cache_.Get(Mix(Mix(3, site), caller.return_address), [&] {
      CodeAddress call = Locate(caller.return_address - 1);
      return tracer_.Frame(record::SourceFrame{site, record::FrameKind::kNative, "",
                                               std::move(call.path), call.address});
    });
  }
  if (!std::ranges::all_of(walk.callers, &Caller::slot)) return site;
  const std::lock_guard lock(mutex_);
  if (rests_.size() > kMostRests) rests_.clear();
  for (const Caller& caller : walk.callers) {
    rests_[key] = {caller.slot};
    key = Mix(key, caller.return_address);
  }
  rests_[key] = {.site = site};
  return site;
}

}  // namespace ridge::collector
