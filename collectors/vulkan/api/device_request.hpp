#pragma once

#include <cstddef>
#include <list>
#include <vector>

#include "vulkan/context.hpp"

namespace ridge::collector::vulkan {

// The program's request for a device, with the extensions and features that the layer needs added.
// The program's own structures may be read-only, so changes go into copies.
class DeviceRequest {
 public:
  DeviceRequest(const VkDeviceCreateInfo& original, const Gpu& gpu, const Wishes& wanted);
  DeviceRequest(const DeviceRequest&) = delete;
  DeviceRequest& operator=(const DeviceRequest&) = delete;

  [[nodiscard]] const VkDeviceCreateInfo& Info() const { return info_; }
  [[nodiscard]] const Abilities& Granted() const { return granted_; }

 private:
  void CopyChain();
  VkBaseOutStructure* Store(const void* structure, size_t size);
  // The chain's structure of that type, or a new one. Null if it could not be copied.
  template <typename Structure>
  Structure* Writable(VkStructureType type);
  template <typename Structure>
  bool Enable(VkStructureType type, VkBool32 Structure::*feature);

  [[nodiscard]] bool HasExtension(const char* name) const;
  bool AddExtension(const char* name);
  bool EnableInvocations();
  bool EnableHostReset();

  VkDeviceCreateInfo info_;
  VkPhysicalDeviceFeatures features_{};
  std::vector<const char*> extensions_;
  std::list<std::vector<std::byte>> copies_;
  Abilities granted_;
};

}  // namespace ridge::collector::vulkan
