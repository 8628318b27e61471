#include "import/rocprofv3/pc_sample_records.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/text.hpp"

namespace ridge {
namespace {

// A sample that issued has a stall reason too, which means nothing.
std::string StateOf(const JsonRecord& record) {
  constexpr std::string_view kPrefix = "ROCPROFILER_PC_SAMPLING_INSTRUCTION_NOT_ISSUED_REASON_";
  if (record.Integer("record.wave_issued") > 0) return std::string(kIssuedState);
  std::string_view reason = record.Text("record.snapshot.stall_reason");
  if (reason.starts_with(kPrefix)) reason.remove_prefix(kPrefix.size());
  return ToLower(reason);
}

// The index is -1 for code that was not disassembled.
std::string TextAt(const std::vector<std::string>& texts, int64_t index) {
  return index >= 0 && index < std::ssize(texts) ? texts[index] : "";
}

}  // namespace

void PcSampleRecords::AddCodeObject(const JsonRecord& record) {
  CodeObject& object = code_objects_[record.Integer("code_object_id").value_or(0)];
  object.agent = record.Integer("agent_id.handle").value_or(0);
  object.load_delta = record.Integer("load_delta").value_or(0);
}

// The kernel object is the address of its descriptor, from which its code lies some way off.
void PcSampleRecords::AddSymbol(const JsonRecord& record) {
  const uint64_t descriptor = record.Integer("kernel_object").value_or(0);
  const auto to_code = ParseInteger(record.Text("kernel_code_entry_byte_offset"));
  if (descriptor == 0 || !to_code) return;
  code_objects_[record.Integer("code_object_id").value_or(0)].kernels[descriptor + *to_code] =
      record.Integer("kernel_id").value_or(0);
}

void PcSampleRecords::AddSample(const JsonRecord& record) {
  const Place place{.code_object = record.Integer("record.pc.code_object_id").value_or(0),
                    .offset = record.Integer("record.pc.code_object_offset").value_or(0),
                    .text = record.Integer("inst_index").value_or(-1),
                    .state = StateOf(record)};
  ++counts_[place][record.Integer("record.dispatch_id").value_or(0)];
}

std::map<int64_t, PcSampleRecords::SampledDispatch> PcSampleRecords::DispatchesByAddress() const {
  std::map<int64_t, std::map<std::pair<int64_t, int64_t>, uint64_t>> votes;
  for (const auto& [place, counts] : counts_) {
    const auto found = code_objects_.find(place.code_object);
    if (found == code_objects_.end()) continue;
    const CodeObject& object = found->second;
    const auto next = object.kernels.upper_bound(object.load_delta + place.offset);
    if (next == object.kernels.begin()) continue;
    for (const auto& [id, count] : counts)
      votes[id][{std::prev(next)->second, object.agent}] += count;
  }
  votes.erase(0);  // The SDK could not tell the dispatch.
  std::map<int64_t, SampledDispatch> dispatches;
  for (const auto& [id, kernels] : votes) {
    const auto most = std::ranges::max_element(kernels, {}, [](auto& vote) { return vote.second; });
    dispatches[id] = {most->first.first, most->first.second};
  }
  return dispatches;
}

void PcSampleRecords::AddTo(Workload& workload) const {
  if (counts_.empty()) return;
  std::map<int64_t, DispatchIndex> indices;
  for (DispatchIndex i = 0; i < workload.dispatches.size(); ++i)
    indices[workload.dispatches[i].id] = i;
  uint64_t strays = 0;
  for (const auto& [place, counts] : counts_) {
    const auto site = static_cast<uint32_t>(workload.sample_sites.size());
    workload.sample_sites.push_back({static_cast<uint64_t>(place.offset),
                                     TextAt(instructions_, place.text),
                                     TextAt(comments_, place.text), place.state});
    for (const auto& [id, count] : counts) {
      if (const auto index = indices.find(id); index != indices.end()) {
        workload.pc_samples.push_back({index->second, site, count});
      } else {
        strays += count;
      }
    }
  }
  if (strays == 0) return;
  workload.notes.push_back({"stray_pc_samples", Format("Left out {} of no known dispatch.",
                                                       Count(strays, "PC sample"))});
}

}  // namespace ridge
