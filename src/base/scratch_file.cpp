#include "base/scratch_file.hpp"

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include <fcntl.h>
#include <unistd.h>

#include "base/error.hpp"

namespace ridge {
namespace {

constexpr size_t kMostInMemory = size_t{16} << 20;

[[noreturn]] void Fail(const char* cause) {
  throw Error("cannot use a temporary file: {}; set TMPDIR to a folder with room", cause);
}

// Calls pread or pwrite until all is done.
template <typename Call, typename Byte>
void Transfer(Call call, int descriptor, std::span<Byte> bytes, uint64_t offset) {
  while (!bytes.empty()) {
    const ssize_t count = call(descriptor, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) Fail(std::strerror(errno));
    bytes = bytes.subspan(count);
    offset += count;
  }
}

}  // namespace

ScratchFile::~ScratchFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

void ScratchFile::Open() {
  std::error_code error;
  std::string path = std::filesystem::temp_directory_path(error) / "ridge-XXXXXX";
  if (error) Fail(error.message().c_str());
  descriptor_ = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor_ < 0) Fail(std::strerror(errno));
  unlink(path.c_str());
}

uint64_t ScratchFile::Append(std::span<const std::byte> bytes) {
  if (descriptor_ < 0 && size_ + bytes.size() > kMostInMemory) Open();
  if (descriptor_ < 0) {
    first_.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  } else {
    Transfer(pwrite, descriptor_, bytes, size_ - first_.size());
  }
  size_ += bytes.size();
  return size_ - bytes.size();
}

void ScratchFile::Read(uint64_t place, std::span<std::byte> bytes) const {
  if (place >= first_.size()) return Transfer(pread, descriptor_, bytes, place - first_.size());
  first_.copy(reinterpret_cast<char*>(bytes.data()), bytes.size(), place);
}

}  // namespace ridge
