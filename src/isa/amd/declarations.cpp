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
  const std::string_view name = TakeUntil(comment, ':');
  if (const Key* key = Find(kCommentKeys, name))
    symbols_[symbol].comments.*key->figure = Figure(comment);
  if (name == "NumSGPRsForWavesPerEU") symbols_[symbol].allocated_sgpr = Figure(comment);
}

void Declarations::AddDirective(std::string_view name, std::string_view value) {
  if (name == ".amdhsa_kernel") {
    open_ = &symbols_[TakeWord(value)];
    open_->is_kernel = true;
  }
  if (!open_) return;
  if (name == ".amdhsa_wavefront_size32")
    open_->descriptor.wave_size = Figure(value) == 0 ? 64 : 32;
  if (name == ".amdhsa_accum_offset") open_->first_agpr = Figure(value);
  if (name == ".amdhsa_next_free_sgpr") open_->next_free_sgpr = Figure(value);
  if (const Key* key = Find(kDescriptorKeys, name)) open_->descriptor.*key->figure = Figure(value);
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

Resources Declarations::Declared::Stated() const {
  Resources stated = comments;
  // Compilers write the total only for chips that have AGPRs.
  if (!stated.total_vgpr && stated.agpr.value_or(0) == 0) stated.total_vgpr = stated.vgpr;
  FillGaps(kMetadataKeys, metadata, stated);
  return stated;
}

// To cap the waves, a compiler allocates one register more than a multiple of the granule.
bool Declarations::Declared::HasStaleVgprs(const Resources& stated, bool are_rounded) const {
  if (!descriptor.allocated_vgpr) return false;
  const uint32_t allocated = *descriptor.allocated_vgpr;
  if (stated.allocated_vgpr.value_or(allocated) != allocated) return true;
  const uint32_t used = stated.total_vgpr.value_or(0);
  const bool may_be_padded = are_rounded || stated.allocated_vgpr || allocated % 4 == 1;
  return used > allocated || (used < allocated && !may_be_padded);
}

bool Declarations::Declared::HasStaleSgprs() const {
  constexpr uint64_t kMostSpecial = 6;
  if (!next_free_sgpr || !comments.sgpr) return false;
  return *next_free_sgpr > std::max({*comments.sgpr, allocated_sgpr.value_or(0), 1U}) ||
         *next_free_sgpr + kMostSpecial < *comments.sgpr;
}

bool Declarations::IsStale(std::string_view symbol) const {
  const auto found = symbols_.find(symbol);
  if (found == symbols_.end()) return false;
  const Declared& declared = found->second;
  const Resources stated = declared.Stated();
  const auto differs = [&](const Key& key) {
    const auto &one = stated.*key.figure, &other = declared.descriptor.*key.figure;
    return one && other && one != other;
  };
  return (stated.total_vgpr && declared.HasStaleVgprs(stated, are_rounded_)) ||
         declared.HasStaleSgprs() || std::ranges::any_of(kDescriptorKeys, differs);
}

bool Declarations::Apply(Function& function) const {
  const auto found = symbols_.find(function.symbol);
  if (found == symbols_.end()) return false;
  const Declared& declared = found->second;
  const Resources& descriptor = declared.descriptor;
  Resources& resources = function.resources = declared.Stated();
  if (declared.HasStaleVgprs(resources, are_rounded_)) {
    const uint32_t total = descriptor.allocated_vgpr.value_or(0);
    resources.total_vgpr = total;
    resources.vgpr = resources.agpr = std::nullopt;
    if (declared.first_agpr) resources.agpr = total - std::min(total, *declared.first_agpr);
  }
  if (declared.HasStaleSgprs()) resources.sgpr = declared.next_free_sgpr;
  for (const Key& key : kDescriptorKeys) {
    if (descriptor.*key.figure) resources.*key.figure = descriptor.*key.figure;
  }
  if (descriptor.wave_size) resources.wave_size = descriptor.wave_size;
  return declared.is_kernel;
}

}  // namespace ridge::isa::amd
