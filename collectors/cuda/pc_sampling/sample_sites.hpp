#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <tuple>

#include "core/recorder.hpp"
#include "cuda/api/api.hpp"

namespace ridge::collector::cuda {

// Records the instructions that PC samples fall on, with their source lines. Any thread may use it.
class SampleSites {
 public:
  SampleSites(const Cupti& cupti, Recorder& recorder) : cupti_(cupti), recorder_(recorder) {}

  // Throws Error.
  void AddModule(std::string_view cubin);

  // The number by which a launch refers to it.
  uint32_t SiteOf(const CUpti_PCSamplingPCData& place, const std::string& state);

 private:
  struct Module {
    uint64_t id = 0;
    std::string cubin;  // Only if it has source lines.
  };
  struct Instruction {
    std::string source;
    std::map<std::string, uint32_t> sites;  // By state.
  };

  [[nodiscard]] std::string SourceOf(const Module& module,
                                     const CUpti_PCSamplingPCData& place) const;

  const Cupti& cupti_;
  Recorder& recorder_;
  std::mutex mutex_;
  std::map<uint64_t, Module> modules_;  // By CUPTI's checksum.
  std::map<std::tuple<uint64_t, uint32_t, uint64_t>, Instruction> instructions_;
};

}  // namespace ridge::collector::cuda
