#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "import/json_records.hpp"
#include "store/workload/workload.hpp"

namespace ridge {

// The PC samples in the JSON of one process, counted by dispatch, instruction and state.
class PcSampleRecords {
 public:
  // A dispatch that is known only from its samples.
  struct SampledDispatch {
    int64_t kernel_id;
    int64_t agent;
  };

  void AddInstruction(std::string_view text) { instructions_.emplace_back(text); }
  void AddComment(std::string_view text) { comments_.emplace_back(text); }
  void AddCodeObject(const JsonRecord& record);
  void AddSymbol(const JsonRecord& record);
  void AddSample(const JsonRecord& record);

  // For a run without a kernel trace: by dispatch id, the kernel whose code most samples lie in.
  [[nodiscard]] std::map<int64_t, SampledDispatch> DispatchesByAddress() const;

  // `workload` holds this process alone.
  void AddTo(Workload& workload) const;

 private:
  struct Place {
    int64_t code_object, offset, text;
    std::string state;

    bool operator<(const Place& other) const {
      return std::tie(code_object, offset, text, state) <
             std::tie(other.code_object, other.offset, other.text, other.state);
    }
  };
  struct CodeObject {
    int64_t agent = 0;
    uint64_t load_delta = 0;
    std::map<uint64_t, int64_t> kernels;  // By the address of their first instruction.
  };

  std::vector<std::string> instructions_;
  std::vector<std::string> comments_;
  std::map<int64_t, CodeObject> code_objects_;
  std::map<Place, std::map<int64_t, uint64_t>> counts_;  // For each dispatch id.
};

}  // namespace ridge
