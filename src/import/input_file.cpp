#include "import/input_file.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>

#include <zlib.h>

#include "base/error.hpp"
#include "store/build/damage.hpp"
#include "store/build/limits.hpp"

namespace ridge {
namespace fs = std::filesystem;

uint64_t CheckedFileSize(const fs::path& path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (error) throw NoTableError("cannot read {}: {}", path.string(), error.message());
  if (!fs::is_regular_file(status)) {
    throw Error("{} is not a regular file; save the recording to one first", path.string());
  }
  const uint64_t size = fs::file_size(path);
  if (size > limits::kFileBytes) {
    throw Error("{} is larger than the limit of {} GiB; record fewer kernels or launches",
                path.string(), limits::kFileBytes >> 30);
  }
  return size;
}

std::string ReadFirstBytes(const fs::path& path, size_t count) {
  std::string bytes(count, 0);
  bytes.resize(InputFile(path).Read(bytes.data(), count));
  return bytes;
}

InputFile::InputFile(fs::path path)
    : path_(std::move(path)),
      bytes_on_disk_(CheckedFileSize(path_)),
      file_(gzopen(path_.c_str(), "rbe"), gzclose) {
  if (!file_) throw Error("cannot read {}: {}", path_.string(), std::strerror(errno));
}

size_t InputFile::Read(char* buffer, size_t capacity) {
  const size_t count = gzfread(buffer, 1, capacity, file_.get());
  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (status == Z_ERRNO) throw Error("cannot read {}: {}", path_.string(), std::strerror(errno));
  if (status != Z_OK && status != Z_BUF_ERROR) {
    throw Error("{} is a corrupt gzip file; copy or record it again", path_.string());
  }
  cut_off_ |= status == Z_BUF_ERROR;
  bytes_read_ += count;
  if (bytes_read_ > limits::kFileBytes ||
      (bytes_read_ > limits::kBytesAtAnyRatio && CompressionRatio() > limits::kCompressionRatio)) {
    throw Error("{} decompresses to more than the limit of {} GiB or {} times its size",
                path_.string(), limits::kFileBytes >> 30, limits::kCompressionRatio);
  }
  return count;
}

uint64_t InputFile::CompressionRatio() const {
  if (gzdirect(file_.get())) return 1;
  return 1 + bytes_read_ / static_cast<uint64_t>(std::max<z_off_t>(gzoffset(file_.get()), 1));
}

uint64_t InputFile::ExpectedBytes() const { return bytes_on_disk_ * CompressionRatio(); }

}  // namespace ridge
