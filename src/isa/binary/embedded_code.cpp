#include "isa/binary/embedded_code.hpp"

#include <algorithm>
#include <optional>

#include <zlib.h>
#include <zstd.h>

#include "base/elf_file.hpp"
#include "base/error.hpp"

namespace ridge::isa {
namespace {

using namespace std::string_view_literals;

// 64 bits, little-endian, version 1, for AMD's HSA runtime.
constexpr std::string_view kCodeObjectStart = ELFMAG "\2\1\1\x40";
constexpr std::string_view kCompressedBundleStart = "CCOB";
constexpr std::string_view kFatBinaryStart = "\x50\xED\x55\xBA\x01\x00\x10\x00"sv;

template <typename T>
T NumberIn(std::string_view bytes, size_t offset) {
  T number = 0;
  if (offset + sizeof number <= bytes.size()) std::memcpy(&number, &bytes[offset], sizeof number);
  return number;
}

uint16_t MachineOf(std::string_view bytes) {
  return bytes.starts_with(ELFMAG) ? NumberIn<uint16_t>(bytes, offsetof(Elf64_Ehdr, e_machine)) : 0;
}

// Every container holds code objects as they are, and LLVM ends each with its section table.
void AddPlain(std::string_view bytes, std::vector<std::string>& objects) {
  for (size_t at = 0; (at = bytes.find(kCodeObjectStart, at)) != std::string_view::npos; ++at) {
    const std::string_view rest = bytes.substr(at);
    if (MachineOf(rest) != EM_AMDGPU) continue;
    const ElfFile elf(rest);
    if (!elf.HasAllSections()) throw Error("a code object in it is cut off");
    objects.emplace_back(
        rest.substr(0, elf.Header().e_shoff + elf.Sections().size() * sizeof(Elf64_Shdr)));
    at += objects.back().size() - 1;
  }
}

struct CompressedBundle {
  bool is_zstd = false;  // Otherwise zlib.
  uint64_t plain_size = 0;
  std::string_view data;  // And whatever follows it.
};

// The magic, a version and a method are followed by the whole size (from version 2 on), the plain
// size and a hash. Sizes have 64 bits from version 3 on.
std::optional<CompressedBundle> CompressedBundleAt(std::string_view bytes) {
  const auto version = NumberIn<uint16_t>(bytes, 4);
  const auto method = NumberIn<uint16_t>(bytes, 6);
  const size_t header_size = version == 3 ? 32 : version == 2 ? 24 : 20;
  if (version < 1 || version > 3 || method > 1 || bytes.size() <= header_size) return std::nullopt;
  const CompressedBundle bundle{
      method == 1,
      version == 3 ? NumberIn<uint64_t>(bytes, 16) : NumberIn<uint32_t>(bytes, header_size - 12),
      bytes.substr(header_size)};
  const bool has_stream = bundle.is_zstd ? NumberIn<uint32_t>(bundle.data, 0) == ZSTD_MAGICNUMBER
                                         : bundle.data.front() == '\x78';
  return has_stream ? std::optional(bundle) : std::nullopt;
}

// Takes the stream from the bundle's data.
std::string Decompress(CompressedBundle& bundle) {
  constexpr uint64_t kLargestRatio = 10'000;
  if (bundle.plain_size > std::min(kLargestInput, bundle.data.size() * kLargestRatio)) {
    throw Error("a compressed bundle in it is damaged, or larger than {} GiB", kLargestInput >> 30);
  }
  std::string plain(bundle.plain_size, '\0');
  uLongf plain_size = plain.size();
  uLong used = bundle.data.size();
  bool is_sound = false;
  if (bundle.is_zstd) {
    used = ZSTD_findFrameCompressedSize(bundle.data.data(), used);
    is_sound = !ZSTD_isError(used) &&
               ZSTD_decompress(plain.data(), plain_size, bundle.data.data(), used) == plain_size;
  } else {
    is_sound = uncompress2(reinterpret_cast<Bytef*>(plain.data()), &plain_size,
                           reinterpret_cast<const Bytef*>(bundle.data.data()), &used) == Z_OK;
  }
  if (!is_sound) throw Error("a compressed bundle in it is damaged or cut off");
  bundle.data.remove_prefix(used);
  return plain;
}

}  // namespace

bool IsGpuElf(std::string_view bytes) {
  return MachineOf(bytes) == EM_AMDGPU || MachineOf(bytes) == EM_CUDA;
}

std::vector<std::string> EmbeddedCodeObjects(std::string_view bytes) {
  std::vector<std::string> objects;
  for (size_t at = 0; (at = bytes.find(kCompressedBundleStart, at)) != std::string_view::npos;) {
    std::optional<CompressedBundle> bundle = CompressedBundleAt(bytes.substr(at++));
    if (!bundle) continue;
    AddPlain(bytes.substr(0, at), objects);
    AddPlain(Decompress(*bundle), objects);
    bytes = bundle->data;
    at = 0;
  }
  AddPlain(bytes, objects);
  return objects;
}

bool HasFatBinary(std::string_view bytes) {
  return bytes.find(kFatBinaryStart) != std::string_view::npos;
}

}  // namespace ridge::isa
