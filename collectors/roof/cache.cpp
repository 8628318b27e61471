#include "roof/cache.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/file.hpp"
#include "base/user_cache.hpp"
#include "record/chunk_file.hpp"
#include "record/codec.hpp"
#include "record/hash.hpp"

namespace ridge::roof {
namespace fs = std::filesystem;

CacheEntry::CacheEntry(const GpuFacts& gpu, const std::vector<Kernel>& kernels) {
  const std::optional<fs::path> cache = UserCache();
  if (!cache) return;
  uint64_t key = record::Hash(record::Encode(gpu));
  for (const Kernel& kernel : kernels) key = record::Hash(kernel.source, key);
  file_ = *cache / "ridge/ceilings" / Format("{:016x}.rec", key);

  std::error_code unwritable;
  fs::create_directories(file_.parent_path(), unwritable);
  const fs::path lock_file = fs::path(file_).replace_extension("lock");
  lock_ = open(lock_file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (lock_ >= 0) flock(lock_, LOCK_EX);
}

CacheEntry::~CacheEntry() {
  if (lock_ >= 0) close(lock_);
}

std::optional<Ceilings> CacheEntry::Read() const {
  std::optional<Ceilings> cached;
  try {
    record::ReadChunks(file_,
                       [&](std::string_view bytes) { cached = record::Decode<Ceilings>(bytes); });
  } catch (const Error&) {
    // It is not there yet, or will be replaced.
  }
  if (cached) cached->from_cache = true;
  return cached;
}

void CacheEntry::Write(const Ceilings& ceilings) const {
  if (file_.empty()) return;
  try {
    Publish(file_, IfExists::kReplace, [&](const fs::path& file) {
      record::ChunkWriter(file).Append(record::Encode(ceilings));
    });
  } catch (const std::exception&) {
    // The home is read-only or full.
  }
}

}  // namespace ridge::roof
