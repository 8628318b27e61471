// Fuzzes the importer of whichever format the folder $RIDGE_FUZZ_SAMPLE is in, and for a trace also
// its export and index, and the copies for the database. An input is that folder's files in the
// order of their names.

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <vector>

#include "base/error.hpp"
#include "import/import.hpp"
#include "parts.hpp"
#include "store/workload/faults.hpp"
#include "support/paths.hpp"
#include "team/scrub/scrub.hpp"
#include "view/export/timeline_index.hpp"
#include "view/export/trace_export.hpp"

namespace ridge {
namespace {

[[noreturn]] void Fail(const std::string& message) {
  std::fprintf(stderr, "%s\n", message.c_str());
  std::abort();
}

std::vector<std::string> SampleFileNames() {
  const char* sample = std::getenv("RIDGE_FUZZ_SAMPLE");
  if (!sample) Fail("RIDGE_FUZZ_SAMPLE is not set; use fuzz/run");
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(sample)) {
    if (entry.is_regular_file()) names.push_back(entry.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

// What Ridge writes keeps to its size, and is read back whole.
void Export(const std::shared_ptr<const timeline::Timeline>& trace) {
  constexpr size_t kMaxBytes = 2000;
  static const test::TempFolder kFolder;
  const std::filesystem::path file = kFolder.Path() / "export";
  if (TimelineIndex([&] { return trace; }).Snapshot(kMaxBytes).size() > kMaxBytes) {
    Fail("the snapshot is too large");
  }
  for (const TraceFormat format : {TraceFormat::kPerfetto, TraceFormat::kChrome}) {
    ExportTrace(*trace, {.format = format, .max_bytes = kMaxBytes}, file);
    if (std::filesystem::file_size(file) > kMaxBytes) Fail("the export is too large");
    const auto again = OpenTimeline(file);
    for (const record::Note& note : again->GetTables().Notes()) {
      if (note.code == "cut_off") Fail(note.message);
    }
  }
}

void Scrub(const std::filesystem::path& file) {
  static const test::TempFolder kFolder;
  std::filesystem::remove(kFolder.Path() / "copy");
  try {
    team::Scrubber scrubber(Privacy::kShared);
    scrubber.Learn(file);
    std::ignore = scrubber.Copy(file, kFolder.Path() / "copy", false);
  } catch (const Error&) {
    return;
  }
}

void Import(std::string_view input) {
  static const std::vector<std::string> kNames = SampleFileNames();
  static const test::TempFolder kFolder;
  for (const std::string& name : kNames) Scrub(kFolder.Write(name, TakePart(input)));
  try {
    const Workload workload = ImportWorkload(kFolder.Path());
    const std::string fault = workload.dispatches.empty() ? "" : FirstFault(workload);
    if (!fault.empty()) Fail(fault);
    if (const auto trace = OpenTimeline(kFolder.Path())) Export(trace);
  } catch (const Error&) {
    // A refusal is a right answer. Any other exception is not.
  }
}

}  // namespace
}  // namespace ridge

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  ridge::Import({reinterpret_cast<const char*>(data), size});
  return 0;
}
