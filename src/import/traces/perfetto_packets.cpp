#include <string>

#include <zlib.h>
#include <zstd.h>

#include "base/error.hpp"
#include "import/input_file.hpp"
#include "import/traces/perfetto_fields.hpp"
#include "import/traces/perfetto_state.hpp"
#include "store/build/limits.hpp"

namespace ridge::perfetto {
namespace {

using Visitor = std::function<void(std::string_view)>;

class PacketFile {
 public:
  PacketFile(const std::filesystem::path& path, const Visitor& visit)
      : file_(path), visit_(visit) {}

  bool Read() {
    while (Fill(kLongestHeader), !rest_.empty()) {
      const char* next = rest_.data();
      const char* const end = next + rest_.size();
      if (protozero::decode_varint(&next, end) !=
          protozero::tag_and_type(trace::kPacket, protozero::pbf_wire_type::length_delimited)) {
        return false;
      }
      const uint64_t size = protozero::decode_varint(&next, end);
      if (size > limits::kLineBytes) return false;
      rest_ = {next, end};
      Fill(size);
      if (rest_.size() < size) return false;
      Visit(rest_.substr(0, size));
      rest_.remove_prefix(size);
    }
    return !file_.CutOff();
  }

 private:
  static constexpr size_t kLongestHeader = 20;

  // Reads on until `rest_` has that many bytes, or the file ends.
  void Fill(size_t bytes) {
    constexpr size_t kBlockBytes = size_t{256} << 10;
    if (rest_.size() >= bytes) return;
    buffer_.erase(0, buffer_.size() - rest_.size());
    const size_t kept = buffer_.size();
    buffer_.resize(std::max(bytes, kBlockBytes));
    const size_t count = file_.Read(buffer_.data() + kept, buffer_.size() - kept);
    buffer_.resize(kept + count);
    bytes_read_ += count;
    rest_ = buffer_;
  }

  void Visit(std::string_view packet) {
    std::string_view deflated;
    std::string_view zstd;
    ForEachField(packet, [&](protozero::pbf_reader& field) {
      return Take(field, trace_packet::kCompressedPackets, deflated) ||
             Take(field, trace_packet::kZstdCompressedPackets, zstd);
    });
    if (deflated.empty() && zstd.empty()) return visit_(packet);
    ForEachField(Decompress(deflated, zstd), [&](protozero::pbf_reader& field) {
      std::string_view inner;
      if (!Take(field, trace::kPacket, inner)) return false;
      visit_(inner);
      return true;
    });
  }

  std::string_view Decompress(std::string_view deflated, std::string_view zstd) {
    unpacked_.resize(limits::kLineBytes);
    uLongf size = unpacked_.size();
    if (deflated.empty()) {
      size = ZSTD_decompress(unpacked_.data(), size, zstd.data(), zstd.size());
      if (ZSTD_isError(size)) throw protozero::exception();
    } else if (uncompress(reinterpret_cast<Bytef*>(unpacked_.data()), &size,
                          reinterpret_cast<const Bytef*>(deflated.data()),
                          deflated.size()) != Z_OK) {
      throw protozero::exception();
    }
    bytes_unpacked_ += size;
    if (bytes_unpacked_ > limits::kBytesAtAnyRatio + limits::kCompressionRatio * bytes_read_) {
      throw Error("{} decompresses to more than the limit of {} times its size",
                  file_.Path().string(), limits::kCompressionRatio);
    }
    return {unpacked_.data(), size};
  }

  InputFile file_;
  const Visitor& visit_;
  std::string buffer_;
  std::string_view rest_;  // The end of the buffer, which is still to be parsed.
  std::string unpacked_;
  uint64_t bytes_read_ = 0;
  uint64_t bytes_unpacked_ = 0;
};

}  // namespace

bool ReadPackets(const std::filesystem::path& path, const Visitor& visit) {
  try {
    return PacketFile(path, visit).Read();
  } catch (const protozero::exception&) {
    return false;
  }
}

}  // namespace ridge::perfetto
