#pragma once

#include <span>
#include <string_view>

#include "record/session.hpp"
#include "vulkan/device.hpp"

// The functions that the layer puts in place of a device's own. Each passes its call on exactly
// once, whatever goes wrong in the layer.
namespace ridge::collector::vulkan {

// The device that a device, queue or command buffer belongs to.
Device& DeviceOf(const void* handle);

struct Hook {
  std::string_view name;
  PFN_vkVoidFunction function;
};

std::span<const Hook> CommandHooks();
std::span<const Hook> QueueHooks();
std::span<const Hook> ObjectHooks();
std::span<const Hook> TransferHooks();  // Only for a sink that wants the timeline.

// The cast checks the function's type.
#define RIDGE_HOOK_AS(name, ...) \
  Hook { "vk" #name, reinterpret_cast<PFN_vkVoidFunction>(static_cast<PFN_vk##name>(__VA_ARGS__)) }
#define RIDGE_HOOK(name) RIDGE_HOOK_AS(name, name)
// For a template that takes the member of DeviceApi to call.
// NOLINTBEGIN(bugprone-macro-parentheses): a template's name cannot have them.
#define RIDGE_HOOK_WITH_ALIAS(name) \
  RIDGE_HOOK_AS(name, name<&DeviceApi::name>), RIDGE_HOOK_AS(name##KHR, name<&DeviceApi::name##KHR>)
// NOLINTEND(bugprone-macro-parentheses)

// Reports the time for which it lives as a call of the program's.
class TimedCall {
 public:
  TimedCall(Sink& sink, const char* name, bool waits = false, uint64_t id = 0)
      : sink_(sink), call_{name, waits, {record::SteadyNanoseconds()}, id} {}
  ~TimedCall() {
    call_.time.end_ns = record::SteadyNanoseconds();
    sink_.Guard([&] { sink_.AddCall(call_); });
  }
  TimedCall(const TimedCall&) = delete;
  TimedCall& operator=(const TimedCall&) = delete;

 private:
  Sink& sink_;
  Call call_;
};

// Passes a command on, between the queries that `begin(device, buffer)` may start.
template <auto kNext, typename... Arguments>
void Measure(auto begin, VkCommandBuffer commands, Arguments... arguments) {
  Device& device = DeviceOf(commands);
  CommandBuffer* measuring = nullptr;
  device.sink.Guard([&] {
    CommandBuffer& buffer = device.command_pools.At(commands);
    if (begin(device, buffer)) measuring = &buffer;
  });
  (device.api.*kNext)(commands, arguments...);
  if (measuring) measuring->EndStep();
}

// Passes a call on and, if that succeeds, calls `then(device)`.
template <auto kNext, typename... Arguments>
VkResult After(auto then, VkDevice handle, Arguments... arguments) {
  Device& device = DeviceOf(handle);
  const VkResult result = (device.api.*kNext)(handle, arguments...);
  if (result == VK_SUCCESS) device.sink.Guard([&] { then(device); });
  return result;
}

// Calls `first(device)` and passes the call on. A handle must be forgotten before it is destroyed,
// as another thread may be given the same one at once.
template <auto kNext, typename Handle, typename... Arguments>
auto Before(auto first, Handle handle, Arguments... arguments) {
  Device& device = DeviceOf(handle);
  device.sink.Guard([&] { first(device); });
  // Debug labels and names may end in the loader, with nothing to pass them on to.
  using Result = decltype((device.api.*kNext)(handle, arguments...));
  return device.api.*kNext ? (device.api.*kNext)(handle, arguments...) : Result();
}

}  // namespace ridge::collector::vulkan
