#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace ridge::collector::vulkan {

using Dimensions = std::array<uint32_t, 3>;  // All 0 if unknown.

// What is kept of a SPIR-V module: enough to size the workgroups of any pipeline made from it.
class ShaderModule {
 public:
  // Reads up to the first malformed instruction.
  explicit ShaderModule(std::span<const uint32_t> code);

  [[nodiscard]] uint64_t Hash() const { return hash_; }
  // `constants` has the pipeline's specialisation constants, by their ids.
  [[nodiscard]] Dimensions WorkgroupSize(std::string_view entry_point,
                                         const std::map<uint32_t, uint32_t>& constants) const;

  // One of the three dimensions.
  struct Extent {
    uint32_t value = 0;
    std::optional<uint32_t> constant_id;  // That replaces it.
  };
  using Extents = std::array<Extent, 3>;

 private:
  uint64_t hash_;
  std::map<std::string, Extents, std::less<>> entry_points_;
};

}  // namespace ridge::collector::vulkan
