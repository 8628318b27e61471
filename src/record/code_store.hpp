#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

// A workload's folder of machine code. Files are named by their contents, so all processes, ranks
// and runs share it and each code object is stored once.
namespace ridge::record {

inline constexpr uint64_t kLargestCodeObject = uint64_t{128} << 20;
inline constexpr uint64_t kLargestCodeFolder = uint64_t{256} << 20;  // Compressed.

inline constexpr const char* kCodeNotKeptMessage =
    "The code of some kernels was not kept, as there was too much of it. For `ridge isa`, profile "
    "fewer kernels with -k.";

// `id` is the Hash of the code object.
std::filesystem::path CodeFile(const std::filesystem::path& folder, uint64_t id);

class CodeWriter {
 public:
  explicit CodeWriter(std::filesystem::path folder) : folder_(std::move(folder)) {}

  // Returns false if the object or the folder is too large. The file appears whole, also when
  // several processes write it at once. Throws Error.
  bool Store(uint64_t id, std::string_view image);

 private:
  std::filesystem::path folder_;
  std::optional<uint64_t> folder_bytes_;
};

}  // namespace ridge::record
