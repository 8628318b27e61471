#include "record/code_store.hpp"

#include <random>

#include "base/error.hpp"
#include "record/chunk_file.hpp"

namespace ridge::record {
namespace fs = std::filesystem;
namespace {

uint64_t BytesIn(const fs::path& folder) {
  uint64_t bytes = 0;
  std::error_code gone;  // Another writer has renamed its draft.
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, gone)) {
    if (const uint64_t size = entry.file_size(gone); !gone) bytes += size;
  }
  return bytes;
}

}  // namespace

fs::path CodeFile(const fs::path& folder, uint64_t id) {
  return folder / Format("{:016x}.rec", id);
}

bool CodeWriter::Store(uint64_t id, std::string_view image) {
  const fs::path file = CodeFile(folder_, id);
  std::error_code error;
  if (fs::exists(file, error)) return true;
  if (!folder_bytes_) folder_bytes_ = BytesIn(folder_);
  if (image.size() > kLargestCodeObject || *folder_bytes_ >= kLargestCodeFolder) return false;

  fs::create_directory(folder_, error);  // Writing the file reports a failure.
  const fs::path draft = folder_ / Format(".draft-{:x}", std::random_device()());
  try {
    ChunkWriter(draft).Append(image);
  } catch (const Error&) {
    fs::remove(draft, error);
    throw;
  }
  *folder_bytes_ += fs::file_size(draft, error);
  if (!error) fs::rename(draft, file, error);
  if (error) throw Error("cannot write {}: {}", file.string(), error.message());
  return true;
}

}  // namespace ridge::record
