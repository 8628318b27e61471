#pragma once

#include <mutex>
#include <unordered_map>
#include <utility>

namespace ridge::collector::vulkan {

// What the layer knows of some objects. Any thread may call it.
template <typename Handle, typename Value>
class HandleMap {
 public:
  void Set(Handle handle, Value value) {
    const std::lock_guard lock(mutex_);
    values_.insert_or_assign(handle, std::move(value));
  }

  // Both give a default Value for an unknown handle.
  [[nodiscard]] Value Get(Handle handle) const {
    const std::lock_guard lock(mutex_);
    const auto found = values_.find(handle);
    return found == values_.end() ? Value{} : found->second;
  }
  Value Remove(Handle handle) {
    const std::lock_guard lock(mutex_);
    auto entry = values_.extract(handle);
    return entry ? std::move(entry.mapped()) : Value{};
  }

  std::unordered_map<Handle, Value> RemoveAll() {
    const std::lock_guard lock(mutex_);
    return std::exchange(values_, {});
  }

 private:
  mutable std::mutex mutex_;
  std::unordered_map<Handle, Value> values_;
};

}  // namespace ridge::collector::vulkan
