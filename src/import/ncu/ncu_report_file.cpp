#include "import/ncu/ncu_report_file.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include <zstd.h>

#include "base/error.hpp"
#include "import/input_file.hpp"
#include "import/traces/perfetto_state.hpp"
#include "store/build/limits.hpp"

namespace ridge::ncu {
namespace fs = std::filesystem;
namespace {

using perfetto::ForEachField;
using perfetto::Take;

constexpr size_t kPieceBytes = size_t{128} << 10;

// The bytes of a report, whether or not it is compressed.
class ReportStream {
 public:
  explicit ReportStream(const fs::path& path) : file_(path) {
    Refill();
    if (input_.starts_with("\x28\xB5\x2F\xFD")) zstd_.reset(ZSTD_createDStream());
  }

  // Fewer only at the end. Memory grows with what is there, not with what is asked for.
  std::string_view Read(size_t count) {
    bytes_.clear();
    while (bytes_.size() < count && Append(std::min(count - bytes_.size(), kPieceBytes))) {
    }
    position_ += bytes_.size();
    return bytes_;
  }

  // These throw protozero::exception at the end.
  std::string_view ReadAll(size_t count) {
    if (count > kMessageBytes) {
      throw Error("{} has an entry past the limit of {} GiB, or is corrupt", file_.Path().string(),
                  kMessageBytes >> 30);
    }
    if (Read(count).size() < count) throw protozero::end_of_buffer_exception();
    return bytes_;
  }
  uint32_t ReadSize() {
    uint32_t size = 0;
    std::memcpy(&size, ReadAll(sizeof size).data(), sizeof size);
    return size;
  }
  void Skip(uint64_t count) {
    for (; count > 0; count -= bytes_.size()) ReadAll(std::min<uint64_t>(count, kPieceBytes));
  }

  [[nodiscard]] uint64_t Position() const { return position_; }
  [[nodiscard]] bool CutOff() const { return file_.CutOff() || is_frame_open_; }

 private:
  void Refill() {
    input_.resize(kPieceBytes);
    input_.resize(file_.Read(input_.data(), input_.size()));
    packed_bytes_ += input_.size();
    used_ = 0;
  }

  // Returns false at the end.
  bool Append(size_t most) {
    if (used_ == input_.size()) Refill();
    const size_t before = bytes_.size();
    if (!zstd_) {
      bytes_.append(input_, used_, most);
      used_ += bytes_.size() - before;
      return !input_.empty();
    }
    bytes_.resize(before + most);
    ZSTD_inBuffer in{input_.data(), input_.size(), used_};
    ZSTD_outBuffer out{bytes_.data(), bytes_.size(), before};
    const size_t status = ZSTD_decompressStream(zstd_.get(), &out, &in);
    const bool has_moved = in.pos > used_ || out.pos > before;
    bytes_.resize(out.pos);
    used_ = in.pos;
    if (has_moved || ZSTD_isError(status)) is_frame_open_ = status != 0;
    if (position_ + out.pos > std::clamp(packed_bytes_ * limits::kCompressionRatio,
                                         limits::kBytesAtAnyRatio, limits::kFileBytes)) {
      throw Error("{} decompresses to more than the limit of {} GiB or {} times its size",
                  file_.Path().string(), limits::kFileBytes >> 30, limits::kCompressionRatio);
    }
    return has_moved && !ZSTD_isError(status);
  }

  InputFile file_;
  std::unique_ptr<ZSTD_DStream, size_t (*)(ZSTD_DStream*)> zstd_{nullptr, ZSTD_freeDStream};
  std::string input_;
  size_t used_ = 0;
  uint64_t packed_bytes_ = 0;
  bool is_frame_open_ = false;
  std::string bytes_;
  uint64_t position_ = 0;
};

uint64_t NumberIn(std::string_view message, uint32_t field_number) {
  uint64_t value = 0;
  ForEachField(message,
               [&](protozero::pbf_reader& field) { return Take(field, field_number, value); });
  return value;
}

void ReadBlock(ReportStream& stream, uint32_t header_bytes, const ReportVisitor& visitor) {
  const std::string header(stream.ReadAll(header_bytes));
  visitor.block_header(header);
  const uint64_t end =
      stream.Position() + static_cast<uint32_t>(NumberIn(header, block_header::kPayloadBytes));
  for (const Entry kind :
       {Entry::kSource, Entry::kKernel, Entry::kRange, Entry::kCommandList, Entry::kGraph}) {
    for (uint64_t left = NumberIn(header, static_cast<uint32_t>(kind)); left > 0; --left) {
      const uint32_t size = stream.ReadSize();
      if (stream.Position() + size > end) throw protozero::end_of_buffer_exception();
      if (const auto& visit = kind == Entry::kSource ? visitor.source : visitor.result) {
        visit(kind, stream.ReadAll(size));
      } else {
        stream.Skip(size);
      }
    }
  }
  stream.Skip(end - stream.Position());  // Kinds of entry that are newer than this reader.
}

}  // namespace

ResultFields FieldsOf(Entry kind) {
  switch (kind) {
    case Entry::kKernel:
      return {"kernel", 13, 21, 23, 5, 7, 10, 11};
    case Entry::kRange:
      return {"range", 4, 10};
    case Entry::kCommandList:
      return {"cmdlist", 4, 10, 12, 0, 18};
    case Entry::kGraph:
      return {"graph", 4, 10, 12};
    default:
      return {};
  }
}

bool IsReport(const fs::path& path) { return ReportStream(path).Read(kMagic.size()) == kMagic; }

bool ReadReport(const fs::path& path, const ReportVisitor& visitor) {
  ReportStream stream(path);
  try {
    stream.Skip(kMagic.size());
    if (const uint64_t version = NumberIn(stream.ReadAll(stream.ReadSize()), 1);
        version != kVersion) {
      throw Error(
          "{} is a report of Nsight Compute in format {}, and Ridge reads format {}. Give it the "
          "output of: ncu --import FILE --csv --page raw --print-units base",
          path.string(), version, kVersion);
    }
    for (uint32_t size = 0;;) {
      const std::string_view bytes = stream.Read(sizeof size);
      if (bytes.size() < sizeof size) return bytes.empty() && !stream.CutOff();
      std::memcpy(&size, bytes.data(), sizeof size);
      ReadBlock(stream, size, visitor);
    }
  } catch (const protozero::exception&) {
    return false;
  }
}

}  // namespace ridge::ncu
