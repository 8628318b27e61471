#include "isa/amd/declarations.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "isa/scan.hpp"

namespace ridge::isa::amd {
namespace {

struct Key {
  std::string_view name;
  std::optional<uint32_t> Resources::*figure;
};

constexpr auto kCommentKeys = std::to_array<Key>({
    {"NumVgprs", &Resources::vgpr},
    {"NumAgprs", &Resources::agpr},
    {"TotalNumVgprs", &Resources::total_vgpr},
    {"NumVGPRsForWavesPerEU", &Resources::allocated_vgpr},
    {"NumSgprs", &Resources::sgpr},
    {"TotalNumSgprs", &Resources::sgpr},
    {"ScratchSize", &Resources::scratch_bytes},
    {"LDSByteSize", &Resources::lds_bytes},
});

constexpr auto kMetadataKeys = std::to_array<Key>({
    {".vgpr_count", &Resources::total_vgpr},
    {".agpr_count", &Resources::agpr},
    {".sgpr_count", &Resources::sgpr},
    {".group_segment_fixed_size", &Resources::lds_bytes},
    {".private_segment_fixed_size", &Resources::scratch_bytes},
    {".vgpr_spill_count", &Resources::vgpr_spills},
    {".sgpr_spill_count", &Resources::sgpr_spills},
    {".wavefront_size", &Resources::wave_size},
    {".max_flat_workgroup_size", &Resources::workgroup_size},
});

constexpr auto kDescriptorKeys = std::to_array<Key>({
    {".amdhsa_next_free_vgpr", &Resources::allocated_vgpr},
    {".amdhsa_group_segment_fixed_size", &Resources::lds_bytes},
    {".amdhsa_private_segment_fixed_size", &Resources::scratch_bytes},
});

const Key* Find(std::span<const Key> keys, std::string_view name) {
  const auto key = std::ranges::find(keys, name, &Key::name);
  return key == keys.end() ? nullptr : &*key;
}

// From LLVM 19 on, a figure that depends on a later function is an expression, which is skipped.
std::optional<uint32_t> Figure(std::string_view value) {
  value = Strip(value);
  const std::optional<uint32_t> number = TakeNumber(value);
  return value.empty() || IsBlank(value.front()) ? number : std::nullopt;
}

void FillGaps(std::span<const Key> keys, const Resources& from, Resources& to) {
  for (const Key& key : keys) {
    if (!(to.*key.figure)) to.*key.figure = from.*key.figure;
  }
}

}  // namespace

void Declarations::AddComment(std::string_view symbol, std::string_view comment) {
  if (const Key* key = Find(kCommentKeys, TakeUntil(comment, ':'))) {
    symbols_[symbol].comments.*key->figure = Figure(comment);
  }
}

void Declarations::AddDirective(std::string_view name, std::string_view value) {
  if (name == ".amdhsa_kernel") {
    Declared& declared = symbols_[TakeWord(value)];
    declared.is_kernel = true;
    descriptor_ = &declared.descriptor;
  } else if (descriptor_ && name == ".amdhsa_wavefront_size32") {
    descriptor_->wave_size = Figure(value) == 0 ? 64 : 32;
  } else if (const Key* key = Find(kDescriptorKeys, name); key && descriptor_) {
    descriptor_->*key->figure = Figure(value);
  }
}

void Declarations::AddMetadata(std::string_view line) {
  const size_t indent = line.find_first_not_of(' ');
  line = Strip(line);
  if (TakePrefix(line, "- ") && indent == entry_indent_.value_or(indent)) {
    entry_indent_ = indent;
    entry_ = {};
    entry_symbol_ = {};
  }
  const std::string_view name = TakeUntil(line, ':');
  if (name == ".symbol") {
    line = Strip(line);
    if (line.starts_with('\'') || line.starts_with('"')) line.remove_prefix(1);
    entry_symbol_ = line.substr(0, line.rfind(".kd"));
  } else if (const Key* key = Find(kMetadataKeys, name)) {
    entry_.*key->figure = Figure(line);
  } else {
    return;
  }
  if (entry_symbol_.empty()) return;
  Declared& declared = symbols_[entry_symbol_];
  declared.is_kernel = true;
  declared.metadata = entry_;
}

bool Declarations::Apply(Function& function) const {
  const auto found = symbols_.find(function.symbol);
  if (found == symbols_.end()) return false;
  const Declared& declared = found->second;
  Resources& resources = function.resources = declared.comments;
  FillGaps(kMetadataKeys, declared.metadata, resources);
  FillGaps(kDescriptorKeys, declared.descriptor, resources);
  if (!resources.wave_size) resources.wave_size = declared.descriptor.wave_size;
  return declared.is_kernel;
}

}  // namespace ridge::isa::amd
