#include "import/amd/pc_sampling_run.hpp"

#include <algorithm>
#include <cmath>

#include "base/format.hpp"
#include "base/reorder.hpp"
#include "base/text.hpp"
#include "import/rocprofv3/process_files.hpp"
#include "store/workload/run_join.hpp"

namespace ridge {
namespace fs = std::filesystem;

bool IsPcSamplingFile(const fs::path& file) {
  const std::string name = file.extension() == ".gz" ? file.stem() : file.filename();
  return name.ends_with("ps_file_results.json") || name.ends_with("ps_file_kernel_trace.csv");
}

void AddPcSamplingRun(std::span<const fs::path> files, Workload& workload) {
  std::vector<Run> processes;
  std::vector<fs::path> own;
  std::ranges::copy_if(files, std::back_inserter(own), [](const fs::path& file) {
    return file.filename().native().find("ps_file_") != std::string::npos;
  });
  for (const fs::path& file : own) {
    if (IsPcSamplingFile(file) && CsvStem(file).empty())
      processes.push_back(ReadRocprofv3Json(file, {file.filename()}));
  }
  // The CSV form still has the launches.
  if (processes.empty() && workload.dispatches.empty()) {
    for (const ProcessFiles& process : TakeProcessFiles(own))
      processes.push_back(process.Read({process.MainFile().filename()}));
  }
  Workload sampled = JoinSiblings(std::move(processes)).workload;
  if (sampled.dispatches.empty()) return Append(workload.notes, std::move(sampled.notes));
  if (workload.dispatches.empty()) {
    sampled.notes.insert(sampled.notes.begin(), workload.notes.begin(), workload.notes.end());
    workload = std::move(sampled);
    return;
  }
  // Counter files do not tell processes apart.
  for (Dispatch& dispatch : sampled.dispatches) dispatch.process = 0;
  const bool was_traced = !std::isnan(sampled.shapes.front().grid_size);
  const std::vector<DispatchIndex> match =
      MatchDispatches(workload, sampled, was_traced ? MatchBy::kKernelAndShape : MatchBy::kKernel);
  if (const uint64_t left_out = AttachRun(workload, sampled, match); left_out > 0) {
    workload.notes.push_back(
        {"stray_pc_samples", Format("Left out {} of launches that the counter runs do not have.",
                                    Count(left_out, "PC sample"))});
  }
}

}  // namespace ridge
