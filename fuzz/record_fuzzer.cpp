// A profile's records are refused with an Error, or give a sound workload and a report. An input is
// the payloads of kFiles; the checksums are put right. The seeds are made from recorded workloads.

#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "base/error.hpp"
#include "base/file.hpp"
#include "import/import.hpp"
#include "metrics/catalog_files.hpp"
#include "parts.hpp"
#include "record/chunk_file.hpp"
#include "store/native/job_totals.hpp"
#include "store/native/layout.hpp"
#include "store/native/native.hpp"
#include "store/native/rank_totals.hpp"
#include "store/workload/faults.hpp"
#include "support/paths.hpp"
#include "view/files/json_report.hpp"
#include "view/text/summary/summary_text.hpp"

namespace ridge {
namespace fs = std::filesystem;
namespace {

constexpr std::array kFiles = {"workload.rec",         "rank-0/run-0/totals.rec",
                               "rank-0/run-0/run.rec", "rank-0/run-0/process-0.rec",
                               "rank-0/run-1/run.rec", "rank-0/run-1/process-0.rec"};

bool Any(std::string_view /*counter*/) { return true; }

std::string InputOf(const fs::path& folder) {
  std::string input;
  for (const char* name : kFiles) {
    if (fs::exists(folder / name)) {
      record::ReadChunks(folder / name, [&](std::string_view payload) { input += payload; });
    }
    input += kBetweenParts;
  }
  return input;
}

void WriteSeeds(const fs::path& corpus) {
  for (const char* sample : {"tests/fixtures/isa/slow-line", "tests/fixtures/recorded-vulkan",
                             "examples/workloads/tutorial-0"}) {
    const test::TempFolder recorded;
    const test::TempFolder merged;
    fs::copy(test::SourcePath(sample), recorded.Path(), fs::copy_options::recursive);
    native::WriteRankTotals(native::RankFolder(recorded.Path(), 0), Any);
    WriteNativeWorkload(ImportWorkload(recorded.Path()), merged.Path());
    const std::string name = fs::path(sample).filename();
    WriteFile(corpus / name, InputOf(recorded.Path()));
    WriteFile(corpus / (name + "-merged"), InputOf(merged.Path()));
  }
}

void Show(Workload workload) {
  static const Catalog kCatalog = LoadCatalog();
  const Report report = MakeReport(
      kCatalog, {{std::make_shared<Workload>(std::move(workload))}},
      {.block_tokens = {std::to_string(kTopStatsBlock), std::to_string(kPcSamplingBlock)}}, 2);
  SummaryScreen(report, {});
  JsonReport(report);
}

void Read(std::string_view input) {
  const test::TempFolder folder;
  native::WriteManifest(folder.Path(), {});
  for (const char* name : kFiles) {
    const std::string_view payload = TakePart(input);
    if (payload.empty()) continue;
    fs::create_directories((folder.Path() / name).parent_path());
    record::ChunkWriter(folder.Path() / name).Append(payload);
  }
  Workload workload = ImportWorkload(folder.Path());
  if (const std::string fault = FirstFault(workload); !fault.empty()) {
    std::fprintf(stderr, "%s\n", fault.c_str());
    std::abort();
  }
  Show(std::move(workload));
  if (!fs::exists(folder.Path() / kFiles[1])) return;
  std::optional<Workload> totals = native::MergeRankTotals(
      native::RankFolders(folder.Path()), {.wanted_totals = [](const Device&) { return Any; }});
  if (totals && !totals->dispatches.empty()) Show(std::move(*totals));
}

}  // namespace
}  // namespace ridge

extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  if (*count > 1 && std::filesystem::is_directory((*arguments)[1])) {
    ridge::WriteSeeds((*arguments)[1]);
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    ridge::Read({reinterpret_cast<const char*>(data), size});
  } catch (const ridge::Error&) {
    return 0;
  }
  return 0;
}
