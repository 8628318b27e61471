#include "vulkan/objects/spirv.hpp"

#include <algorithm>
#include <cstring>

#include "record/hash.hpp"

namespace ridge::collector::vulkan {
namespace {

// The numbers are those of the SPIR-V specification.
constexpr size_t kHeaderWords = 5;
constexpr uint32_t kOpEntryPoint = 15;
constexpr uint32_t kOpExecutionMode = 16;
constexpr uint32_t kOpConstant = 43;
constexpr uint32_t kOpConstantComposite = 44;
constexpr uint32_t kOpSpecConstant = 50;
constexpr uint32_t kOpSpecConstantComposite = 51;
constexpr uint32_t kOpFunction = 54;
constexpr uint32_t kOpDecorate = 71;
constexpr uint32_t kOpExecutionModeId = 331;
constexpr uint32_t kModelGlCompute = 5;
constexpr uint32_t kModeLocalSize = 17;
constexpr uint32_t kModeLocalSizeId = 38;
constexpr uint32_t kDecorationSpecId = 1;
constexpr uint32_t kDecorationBuiltIn = 11;
constexpr uint32_t kBuiltInWorkgroupSize = 25;

using Words = std::span<const uint32_t>;
using Id = uint32_t;

// The part of a module before its functions.
class Declarations {
 public:
  explicit Declarations(Words code) {
    for (code = code.subspan(std::min(kHeaderWords, code.size())); !code.empty();) {
      const uint32_t length = code[0] >> 16;
      const uint32_t operation = code[0] & 0xffff;
      if (length == 0 || length > code.size() || operation == kOpFunction) break;
      if (length >= 4) Read(operation, code.subspan(1, length - 1));
      code = code.subspan(length);
    }
  }

  [[nodiscard]] const std::map<std::string, Id>& EntryPoints() const { return entry_points_; }

  // The built-in constant overrides either execution mode.
  [[nodiscard]] ShaderModule::Extents ExtentsOf(Id function) const {
    if (!built_in_size_.empty()) return Resolve(built_in_size_);
    if (size_ids_.contains(function)) return Resolve(size_ids_.at(function));
    if (!sizes_.contains(function)) return {};
    const Words size = sizes_.at(function);
    return {{{size[0]}, {size[1]}, {size[2]}}};
  }

 private:
  void Read(uint32_t operation, Words operands) {
    const Words rest = operands.subspan(2);
    switch (operation) {
      case kOpEntryPoint:
        if (operands[0] == kModelGlCompute) entry_points_[Text(rest)] = operands[1];
        break;
      case kOpExecutionMode:
      case kOpExecutionModeId:
        if (rest.size() == 3 && operands[1] == kModeLocalSize) sizes_[operands[0]] = rest;
        if (rest.size() == 3 && operands[1] == kModeLocalSizeId) size_ids_[operands[0]] = rest;
        break;
      case kOpDecorate:
        if (operands[1] == kDecorationSpecId) constants_[operands[0]].constant_id = rest[0];
        if (operands[1] == kDecorationBuiltIn && rest[0] == kBuiltInWorkgroupSize) {
          built_in_ = operands[0];
        }
        break;
      case kOpConstant:
      case kOpSpecConstant:
        constants_[operands[1]].value = rest[0];
        break;
      case kOpConstantComposite:
      case kOpSpecConstantComposite:
        if (rest.size() == 3 && operands[1] == built_in_) built_in_size_ = rest;
        break;
      default:
        break;
    }
  }

  static std::string Text(Words words) {
    const auto* characters = reinterpret_cast<const char*>(words.data());
    return {characters, strnlen(characters, words.size_bytes())};
  }

  // An extent that is computed from other constants stays 0.
  [[nodiscard]] ShaderModule::Extents Resolve(Words ids) const {
    ShaderModule::Extents extents;
    for (size_t i = 0; i < extents.size(); ++i) {
      if (constants_.contains(ids[i])) extents[i] = constants_.at(ids[i]);
    }
    return extents;
  }

  std::map<std::string, Id> entry_points_;
  std::map<Id, Words> sizes_;
  std::map<Id, Words> size_ids_;
  std::map<Id, ShaderModule::Extent> constants_;
  Id built_in_ = 0;
  Words built_in_size_;
};

}  // namespace

ShaderModule::ShaderModule(std::span<const uint32_t> code) : hash_(record::HashValues(code)) {
  const Declarations declarations(code);
  for (const auto& [name, function] : declarations.EntryPoints()) {
    entry_points_[name] = declarations.ExtentsOf(function);
  }
}

Dimensions ShaderModule::WorkgroupSize(std::string_view entry_point,
                                       const std::map<uint32_t, uint32_t>& constants) const {
  const auto found = entry_points_.find(entry_point);
  if (found == entry_points_.end()) return {};
  Dimensions size{};
  std::ranges::transform(found->second, size.begin(), [&](const Extent& extent) {
    const bool is_replaced = extent.constant_id && constants.contains(*extent.constant_id);
    return is_replaced ? constants.at(*extent.constant_id) : extent.value;
  });
  return std::ranges::count(size, 0U) > 0 ? Dimensions{} : size;
}

}  // namespace ridge::collector::vulkan
