// Nsight Compute's reports and text.
#include <array>
#include <cstring>

#include "import/ncu/ncu_report_file.hpp"
#include "import/ncu/ncu_text.hpp"
#include "team/scrub/message.hpp"
#include "team/scrub/output_file.hpp"

namespace ridge::team {
namespace {

Rewritten Unchanged(std::string_view bytes) { return std::string(bytes); }

std::string SizeOf(size_t bytes) {
  const auto size = static_cast<uint32_t>(bytes);
  std::string text(sizeof size, 0);
  std::memcpy(text.data(), &size, sizeof size);
  return text;
}

std::string Sized(std::string_view message) { return SizeOf(message.size()).append(message); }

std::string WithoutEnvironment(std::string_view session) {
  constexpr uint32_t kExecutable = 9;
  constexpr uint32_t kEnvironment = 4;
  return RewriteMessage(session, [](uint32_t number, std::string_view bytes) -> Rewritten {
    if (number != kExecutable) return Unchanged(bytes);
    return RewriteMessage(bytes, [](uint32_t inner, std::string_view text) {
      return inner == kEnvironment ? Rewritten() : Unchanged(text);
    });
  });
}

// What Ridge reads of a result. Call stacks, comments and the verdicts of rules have paths.
std::string SharedResult(ncu::Entry kind, std::string_view result) {
  const ncu::ResultFields fields = ncu::FieldsOf(kind);
  const std::array read{fields.metrics,       fields.nvtx, fields.symbol,
                        fields.readable_name, fields.grid, fields.block};
  return RewriteMessage(result, [&](uint32_t number, std::string_view bytes) {
    return std::ranges::count(read, number) > 0 ? Unchanged(bytes) : Rewritten();
  });
}

}  // namespace

// Each entry gets a block of its own, as a header has the size of its block.
bool CopyNcuReport(const Copying& copying, Privacy privacy) {
  const bool is_shared = privacy == Privacy::kShared;
  OutputFile output(copying);
  std::string version;
  protozero::pbf_writer(version).add_uint32(1, ncu::kVersion);
  output.Write(std::string(ncu::kMagic) + Sized(version));

  std::string process;  // The field of the last header.
  const auto copy_header = [&](std::string_view header) {
    std::string kept;
    process.clear();
    RewriteMessage(header, [&](uint32_t number, std::string_view bytes) {
      const auto only_numbers = [](uint32_t, std::string_view) { return Rewritten(); };
      if (number == ncu::block_header::kProcess) {
        protozero::pbf_writer(process).add_bytes(
            number, is_shared ? RewriteMessage(bytes, only_numbers) : std::string(bytes));
      } else if (number == ncu::block_header::kStrings) {
        protozero::pbf_writer(kept).add_bytes(number, std::string(bytes));
      } else if (number == ncu::block_header::kSession && !is_shared) {
        protozero::pbf_writer(kept).add_bytes(number, WithoutEnvironment(bytes));
      }
      return Rewritten();
    });
    if (!kept.empty()) output.Write(Sized(kept + process));
  };
  const auto copy_entry = [&](ncu::Entry kind, std::string_view entry) {
    const std::string payload = Sized(is_shared ? SharedResult(kind, entry) : entry);
    std::string header = process;
    protozero::pbf_writer(header).add_uint32(static_cast<uint32_t>(kind), 1);
    protozero::pbf_writer(header).add_uint64(ncu::block_header::kPayloadBytes, payload.size());
    output.Write(Sized(header) + payload);
  };
  ncu::ReportVisitor visitor{.block_header = copy_header, .result = copy_entry};
  if (!is_shared) visitor.source = copy_entry;
  if (!ncu::ReadReport(copying.file, visitor)) output.Write(SizeOf(1));
  output.Finish();
  return true;
}

bool CopyNcuText(const Copying& copying) {
  OutputFile output(copying);
  ForEachNcuTextLine(copying.file, [&](std::string_view line) {
    output.Write(line);
    output.Write("\n");
  });
  output.Finish();
  return true;
}

}  // namespace ridge::team
