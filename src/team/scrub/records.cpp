// Ridge's own files. docs/workload-format.md has the numbers of the fields.
#include <fstream>

#include "base/error.hpp"
#include "record/chunk_file.hpp"
#include "record/codec.hpp"
#include "store/native/layout.hpp"
#include "store/timeline/harmless_names.hpp"
#include "store/timeline/source_files.hpp"
#include "team/scrub/formats.hpp"
#include "team/scrub/message.hpp"

namespace ridge::team {
namespace fs = std::filesystem;
namespace {

// Rewrites the fields of one number.
std::string WithField(std::string_view message, uint32_t wanted, auto rewrite) {
  return RewriteMessage(message, [&](uint32_t number, std::string_view bytes) {
    return number == wanted ? Rewritten(rewrite(bytes)) : std::string(bytes);
  });
}

Rewritten Property(std::string_view bytes) {
  const auto [name, value] = record::Decode<record::Property>(bytes);
  const std::string stored = StoredProperty(name, value);
  if (stored == value) return std::string(bytes);
  return stored.empty() ? Rewritten() : record::Encode(record::Property{name, stored});
}

std::string Device(std::string_view bytes) { return WithField(bytes, 5, Property); }

std::string Definitions(std::string_view chunk, std::span<const std::string> hosts,
                        timeline::SourceFiles& files) {
  constexpr uint32_t kName = 1, kProcess = 2, kTrack = 3, kRenamedProcess = 9, kLocatedName = 14;
  auto piece = record::Decode<record::TraceDefinitions>(chunk);
  files.Filter(piece);
  size_t names = 0, located = 0;
  return RewriteMessage(chunk, [&](uint32_t number, std::string_view bytes) {
    if (number == kName) return piece.names[names++];
    if (number == kLocatedName) return record::Encode(piece.located_names[located++]);
    if (number == kProcess) return WithField(bytes, 3, HarmlessProcessName);
    if (number == kRenamedProcess) return WithField(bytes, 2, HarmlessProcessName);
    if (number != kTrack) return std::string(bytes);
    return WithField(bytes, 5, [&](std::string_view) {
      return timeline::HarmlessNameOf(record::Decode<record::Track>(bytes), hosts);
    });
  });
}

std::string Chunk(const Copying& copying, std::string_view chunk, timeline::SourceFiles& files) {
  const fs::path name = copying.file.filename();
  try {
    if (name == native::kRunFile) return WithField(chunk, 2, Property);
    if (name == native::kTotalsFile) return WithField(chunk, 2, Device);
    if (name == native::kAssembledFile) return WithField(chunk, 1, Device);
    return Definitions(chunk, copying.hosts, files);
  } catch (const protozero::exception&) {
    throw Error("{} is corrupt; restore it from a copy", copying.file.string());
  }
}

}  // namespace

bool CopyRecords(const Copying& copying) {
  const fs::path name = copying.file.filename();
  if (name != native::kRunFile && name != native::kTotalsFile && name != native::kAssembledFile &&
      name != native::kTraceFile) {
    return false;
  }
  record::ChunkReader reader(copying.file);
  record::ChunkWriter writer(copying.copy);
  bool differs = false;
  timeline::SourceFiles files(Privacy::kShared);
  for (std::string chunk; reader.Next() && reader.Load(chunk);) {
    const std::string stored = Chunk(copying, chunk, files);
    differs |= stored != chunk;
    writer.Append(stored, reader.Span());
  }
  if (reader.End() == record::FileEnd::kWhole) {
    // A file that is shorter than its run's inventory says would count as cut off.
    while (differs && fs::file_size(copying.copy) < fs::file_size(copying.file)) writer.Append("");
    return differs;
  }
  // Less than a chunk's header reads as cut off, and a header of zeros as corrupt.
  std::ofstream(copying.copy, std::ios::app)
      << std::string(reader.End() == record::FileEnd::kCutOff ? 1 : 64, '\0');
  return true;
}

}  // namespace ridge::team
