#pragma once

#include <cstdint>
#include <span>
#include <string_view>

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

// Reports the time for which it lives as a call of the program's.
class TimedCall {
 public:
  TimedCall(Sink& sink, const char* name, bool waits = false, uint64_t id = 0)
      : sink_(sink), call_{name, waits, {Tracer::Now()}, id} {}
  ~TimedCall() {
    call_.time.end_ns = Tracer::Now();
    sink_.Guard([&] { sink_.AddCall(call_); });
  }
  TimedCall(const TimedCall&) = delete;
  TimedCall& operator=(const TimedCall&) = delete;

 private:
  Sink& sink_;
  Call call_;
};

// The ways to combine an action with a call. `pass_on` makes the call, and the action is given the
// call's arguments after the first.

// `action(device, ...)` comes first. A handle must be forgotten before it is destroyed, as another
// thread may be given the same one at once.
struct Before {
  static auto Run(Device& device, auto pass_on, auto action, auto /*handle*/, auto... rest) {
    device.sink.Guard([&] { action(device, rest...); });
    return pass_on();
  }
};

// `action(device, ...)` follows a call that succeeded.
struct After {
  static VkResult Run(Device& device, auto pass_on, auto action, VkDevice /*handle*/,
                      auto... rest) {
    const VkResult result = pass_on();
    if (result == VK_SUCCESS) device.sink.Guard([&] { action(device, rest...); });
    return result;
  }
};

// `action(device, buffer, ...)` comes before a call on a command buffer.
struct Follow {
  static auto Run(Device& device, auto pass_on, auto action, VkCommandBuffer commands,
                  auto... rest) {
    device.sink.Guard([&] { action(device, device.command_pools.At(commands), rest...); });
    return pass_on();
  }
};

// The command goes between the queries that `action(device, buffer, ...)` says that it has begun.
struct Measure {
  static void Run(Device& device, auto pass_on, auto action, VkCommandBuffer commands,
                  auto... rest) {
    CommandBuffer* measuring = nullptr;
    device.sink.Guard([&] {
      CommandBuffer& buffer = device.command_pools.At(commands);
      if (action(device, buffer, rest...)) measuring = &buffer;
    });
    pass_on();
    if (measuring) measuring->EndStep();
  }
};

// Makes a hook, with the signature of the function that it replaces, from one of those ways and an
// action that captures nothing.
template <typename Way, typename Action, auto kNext, typename Function>
struct Combined;
template <typename Way, typename Action, auto kNext, typename Result, typename Handle,
          typename... Rest>
struct Combined<Way, Action, kNext, Result(VKAPI_PTR*)(Handle, Rest...)> {
  static VKAPI_ATTR Result Enter(Handle handle, Rest... rest) {
    Device& device = DeviceOf(handle);
    // Debug labels and names may end in the loader, with nothing to pass them on to.
    const auto next = device.api.*kNext;
    const auto pass_on = [&] { return next ? next(handle, rest...) : Result(); };
    return Way::Run(device, pass_on, Action(), handle, rest...);
  }
};
template <typename Way, auto kNext, typename Function, typename Action>
Function Combine(Action /*action*/) {
  return Combined<Way, Action, kNext, Function>::Enter;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the names of types and members cannot have them.
// A function that is written out. The cast checks its type.
#define RIDGE_HOOK_AS(name, ...) \
  Hook { "vk" #name, reinterpret_cast<PFN_vkVoidFunction>(static_cast<PFN_vk##name>(__VA_ARGS__)) }
#define RIDGE_HOOK(name) RIDGE_HOOK_AS(name, name)
// One that is made of a way and an action, and the same with its alias from an extension.
#define RIDGE_ON(name, Way, ...) \
  RIDGE_HOOK_AS(name, Combine<Way, &DeviceApi::name, PFN_vk##name>(__VA_ARGS__))
#define RIDGE_ON_BOTH(name, Way, ...) \
  RIDGE_ON(name, Way, __VA_ARGS__), RIDGE_ON(name##KHR, Way, __VA_ARGS__)
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace ridge::collector::vulkan
