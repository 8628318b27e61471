// A trace's records are refused with an Error, or summarised. The input is the payload of its
// definitions and that of a chunk of events; the checksums are put right.

#include <cstdint>
#include <cstdlib>

#include "analysis/program/summary.hpp"
#include "base/error.hpp"
#include "import/import.hpp"
#include "parts.hpp"
#include "record/chunk_file.hpp"
#include "record/event_codec.hpp"
#include "store/native/layout.hpp"
#include "support/paths.hpp"

namespace {

using namespace ridge;

void WriteTrace(std::string_view definitions, std::string_view events,
                const std::filesystem::path& folder) {
  const std::filesystem::path run = native::RunFolder(native::RankFolder(folder, 0), 0);
  std::filesystem::create_directories(run);
  native::WriteManifest(folder, {});
  record::ChunkWriter(run / native::kTraceFile).Append(definitions);
  record::ChunkWriter(native::EventFile(run, 0)).Append(events, {0, INT64_MAX});
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  std::string_view payload(reinterpret_cast<const char*>(data), size);
  const std::string_view definitions = TakePart(payload);
  const test::TempFolder folder;
  WriteTrace(definitions, payload, folder.Path());
  try {
    const size_t stored = record::DecodeEvents(payload).size();
    const timeline::Summary summary = Summarize(*ImportWorkload(folder.Path()).timeline);
    if (summary.event_count > stored || summary.recorded_ns < 0) std::abort();
    for (const timeline::GpuTime& gpu : summary.gpus) {
      if (gpu.uses.Total() > 1.001 * static_cast<double>(summary.wall_ns)) std::abort();
    }
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
