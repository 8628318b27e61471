#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

namespace ridge {

// Bytes set aside while Ridge runs. The first 16 MiB stay in memory, and the rest go to a file in
// $TMPDIR that has no name. Any number of threads may read while none appends.
class ScratchFile {
 public:
  ScratchFile() = default;
  ~ScratchFile();
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;

  // Returns the place to read them from.
  uint64_t Append(std::span<const std::byte> bytes);
  // Fills `bytes` from within what one call of Append added.
  void Read(uint64_t place, std::span<std::byte> bytes) const;

 private:
  void Open();

  std::string first_;
  int descriptor_ = -1;
  uint64_t size_ = 0;
};

}  // namespace ridge
