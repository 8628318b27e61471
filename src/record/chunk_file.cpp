#include "record/chunk_file.hpp"

#include <bit>
#include <cerrno>
#include <cstddef>
#include <cstring>
#include <new>

#include <sys/resource.h>
#include <unistd.h>
#include <zstd.h>

#include "base/error.hpp"
#include "record/hash.hpp"

namespace ridge::record {
namespace {

constexpr uint32_t kMagic = 0x43474452;  // "RDGC"
constexpr uint32_t kLargestPayload = uint32_t{1} << 28;

struct Header {
  uint32_t magic = kMagic;
  uint32_t version = kFormatVersion;
  uint32_t stored_bytes = 0;
  uint32_t payload_bytes = 0;
  TimeSpan span;
  uint64_t stored_hash = 0;
  uint64_t header_hash = 0;  // Of all that comes before it.
};
static_assert(sizeof(Header) == 48 && std::endian::native == std::endian::little);

uint64_t HashOf(const Header& header) {
  return Hash({reinterpret_cast<const char*>(&header), offsetof(Header, header_hash)});
}

std::string MakeChunk(std::string_view payload, TimeSpan span) {
  if (payload.size() > kLargestPayload) throw Error("a record is too large to store");
  std::string chunk(sizeof(Header) + ZSTD_compressBound(payload.size()), '\0');
  const size_t stored = ZSTD_compress(chunk.data() + sizeof(Header), chunk.size() - sizeof(Header),
                                      payload.data(), payload.size(), 3);
  if (ZSTD_isError(stored)) throw Error("cannot compress: {}", ZSTD_getErrorName(stored));
  chunk.resize(sizeof(Header) + stored);
  Header header{.stored_bytes = static_cast<uint32_t>(stored),
                .payload_bytes = static_cast<uint32_t>(payload.size()),
                .span = span,
                .stored_hash = Hash(std::string_view(chunk).substr(sizeof(Header)))};
  header.header_hash = HashOf(header);
  std::memcpy(chunk.data(), &header, sizeof header);
  return chunk;
}

// Writing past `ulimit -f` raises a signal that would end the profiled program.
bool ExceedsFileSizeLimit(uint64_t size) {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur;
}

}  // namespace

ChunkWriter::ChunkWriter(std::filesystem::path path, int folder)
    : path_(std::move(path)),
      descriptor_(
          openat(folder, path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) throw Error("cannot write {}: {}", path_.string(), std::strerror(errno));
}

ChunkWriter::~ChunkWriter() { close(descriptor_); }

void ChunkWriter::Append(std::string_view payload, TimeSpan span) {
  const std::string chunk = MakeChunk(payload, span);
  size_ += chunk.size();
  int error = ExceedsFileSizeLimit(size_) ? EFBIG : 0;
  for (std::string_view rest = chunk; !rest.empty() && error == 0;) {
    const ssize_t written = write(descriptor_, rest.data(), rest.size());
    if (written >= 0) {
      rest.remove_prefix(written);
    } else if (errno != EINTR) {
      error = errno;
    }
  }
  if (error != 0) throw Error("cannot write {}: {}", path_.string(), std::strerror(error));
}

ChunkReader::ChunkReader(std::filesystem::path path, uint64_t offset)
    : path_(std::move(path)),
      file_(std::fopen(path_.c_str(), "rbe"), std::fclose),
      next_offset_(offset) {
  if (!file_ || fseeko(file_.get(), static_cast<off_t>(offset), SEEK_SET) != 0) {
    throw Error("cannot read {}: {}", path_.string(), std::strerror(errno));
  }
}

bool ChunkReader::Stop(FileEnd end) {
  if (std::ferror(file_.get())) {
    throw Error("cannot read {}: {}", path_.string(), std::strerror(errno));
  }
  end_ = end;
  return false;
}

bool ChunkReader::Next() {
  Header header;
  const size_t got = std::fread(&header, 1, sizeof header, file_.get());
  if (got < sizeof header) return Stop(got == 0 ? FileEnd::kWhole : FileEnd::kCutOff);
  if (header.magic != kMagic || header.header_hash != HashOf(header))
    return Stop(FileEnd::kCorrupt);
  if (header.version > kFormatVersion) ThrowTooNew(path_, header.version);
  if (header.payload_bytes > kLargestPayload ||
      header.stored_bytes > ZSTD_compressBound(header.payload_bytes)) {
    return Stop(FileEnd::kCorrupt);
  }
  stored_.resize(header.stored_bytes);
  if (std::fread(stored_.data(), 1, stored_.size(), file_.get()) < stored_.size()) {
    return Stop(FileEnd::kCutOff);
  }
  if (Hash(stored_) != header.stored_hash) return Stop(FileEnd::kCorrupt);
  offset_ = next_offset_;
  next_offset_ += sizeof header + stored_.size();
  span_ = header.span;
  payload_bytes_ = header.payload_bytes;
  return true;
}

bool ChunkReader::Load(std::string& payload) {
  payload.resize(payload_bytes_);
  // Making one takes longer than decompressing a small chunk.
  thread_local const std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> context(ZSTD_createDCtx(),
                                                                                ZSTD_freeDCtx);
  if (!context) throw std::bad_alloc();
  const size_t size = ZSTD_decompressDCtx(context.get(), payload.data(), payload.size(),
                                          stored_.data(), stored_.size());
  return size == payload.size() || Stop(FileEnd::kCorrupt);
}

FileEnd ReadChunks(const std::filesystem::path& path,
                   const std::function<void(std::string_view)>& read) {
  ChunkReader reader(path);
  for (std::string payload; reader.Next() && reader.Load(payload);) read(payload);
  return reader.End();
}

void ThrowTooNew(const std::filesystem::path& path, int64_t version) {
  throw Error("{} is in format version {}, and this Ridge reads up to {}; install a newer Ridge",
              path.string(), version, kFormatVersion);
}

}  // namespace ridge::record
