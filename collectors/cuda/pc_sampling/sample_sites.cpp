#include "cuda/pc_sampling/sample_sites.hpp"

#include <cstdlib>
#include <filesystem>
#include <memory>

#include "base/elf_file.hpp"
#include "base/format.hpp"
#include "record/hash.hpp"

namespace ridge::collector::cuda {

void SampleSites::AddModule(std::string_view cubin) {
  CUpti_GetCubinCrcParams checksum{
      .size = CUpti_GetCubinCrcParamsSize, .cubinSize = cubin.size(), .cubin = cubin.data()};
  cupti_.Check(cupti_.cuptiGetCubinCrc(&checksum), "identify a module");
  const std::lock_guard lock(mutex_);
  const auto [entry, is_new] = modules_.try_emplace(checksum.cubinCrc);
  if (!is_new) return;
  entry->second.id = record::Hash(cubin);
  const ElfFile elf(cubin);
  if (!elf.Contents(elf.Find(".debug_line")).empty()) entry->second.cubin = cubin;
}

uint32_t SampleSites::SiteOf(const CUpti_PCSamplingPCData& place, const std::string& state) {
  const std::lock_guard lock(mutex_);
  const Module& module = modules_[uint64_t{place.cubinCrc}];
  const auto [entry, is_new] = instructions_.try_emplace(
      {uint64_t{place.cubinCrc}, uint32_t{place.functionIndex}, uint64_t{place.pcOffset}});
  Instruction& instruction = entry->second;
  if (is_new) instruction.source = SourceOf(module, place);
  if (const auto known = instruction.sites.find(state); known != instruction.sites.end()) {
    return known->second;
  }
  return instruction.sites[state] =
             recorder_.AddSampleSite({.offset = place.pcOffset,
                                      .source = instruction.source,
                                      .state = state,
                                      .code_object = module.id,
                                      .function = place.functionName ? place.functionName : ""});
}

std::string SampleSites::SourceOf(const Module& module, const CUpti_PCSamplingPCData& place) const {
  if (module.cubin.empty() || !place.functionName) return "";
  CUpti_GetSassToSourceCorrelationParams line{.size = CUpti_GetSassToSourceCorrelationParamsSize,
                                              .cubin = module.cubin.data(),
                                              .functionName = place.functionName,
                                              .cubinSize = module.cubin.size(),
                                              .pcOffset = place.pcOffset};
  if (cupti_.cuptiGetSassToSourceCorrelation(&line) != CUPTI_SUCCESS) return "";
  using Text = std::unique_ptr<char, void (*)(void*)>;
  const Text folder(line.dirName, std::free);
  const Text file(line.fileName, std::free);
  if (!file || line.lineNumber == 0) return "";
  const std::filesystem::path path = std::filesystem::path(folder ? folder.get() : "") / file.get();
  return Format("{}:{}", path.string(), line.lineNumber);
}

}  // namespace ridge::collector::cuda
