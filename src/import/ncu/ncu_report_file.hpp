#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string_view>

// The container of a .ncu-rep file, as Nsight Compute's Customization Guide describes it: a magic
// number, a header, and blocks. A block is a header and its entries, each a protobuf message.
namespace ridge::ncu {

inline constexpr std::string_view kMagic{"NVR\0", 4};
inline constexpr uint32_t kVersion = 7;
// docs/nsight-compute.md states the same figures.
inline constexpr size_t kMessageBytes = size_t{1} << 30;  // A header, or an entry that is read.
inline constexpr size_t kMetricNames = 1'000'000;

// The kinds of entry, in their order in a block. Each is also the field of the block's header that
// counts them.
enum class Entry : uint8_t { kSource = 1, kKernel = 2, kRange = 7, kCommandList = 8, kGraph = 9 };

namespace block_header {
enum : uint8_t { kSession = 3, kStrings = 4, kPayloadBytes = 5, kProcess = 6 };
}

// Where a kind of result has the fields that Ridge reads; 0 if it lacks one.
struct ResultFields {
  std::string_view name;  // What ncu calls one that has no name of its own.
  uint32_t metrics = 0, nvtx = 0, stream = 0;
  uint32_t symbol = 0, readable_name = 0, grid = 0, block = 0;
};
ResultFields FieldsOf(Entry kind);

// Whether it starts as a report does, perhaps inside zstd (.ncu-repz) or gzip.
bool IsReport(const std::filesystem::path& path);

struct ReportVisitor {
  std::function<void(std::string_view)> block_header;
  // Entries are skipped where these are unset.
  std::function<void(Entry, std::string_view)> result;
  std::function<void(Entry, std::string_view)> source;
};

// Returns false if the file breaks off, or a visitor throws protozero::exception; what came before
// has been visited. Throws Error for another version, and past a limit.
bool ReadReport(const std::filesystem::path& path, const ReportVisitor& visitor);

}  // namespace ridge::ncu
