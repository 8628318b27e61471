#include "python/layout.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include <rapidjson/encodings.h>
#include <rapidjson/stringbuffer.h>
#include <sys/uio.h>

#include "base/format.hpp"

namespace ridge::python {

const Layout* LayoutOf(int minor) {
  // Each row has the fields of Layout, in order.
  static constexpr auto kLayouts = std::to_array<Layout>({
      {9, 32, 8, 176, 24, 0, 24, 32, 104, 0, 360, 112, 104, 40, 120, 0},
      {10, 32, 8, 176, 24, 0, 24, 32, 96, 0, 352, 112, 104, 40, 120, 0},
      {11, 40, 16, 152, 56, 8, 48, 32, 56, 69, 72, 128, 112, 72, 136, 184},
      {12, 40, 72, 136, 56, 0, 8, 0, 56, 70, 72, 128, 112, 68, 136, 192},
      {13, 40, 72, 152, 72, 0, 8, 0, 56, 70, 72, 128, 112, 68, 136, 200},
      {14, 40, 72, 152, 72, 0, 8, 0, 56, 74, 80, 128, 112, 68, 136, 208},
  });
  static_assert(kLayouts.front().minor == kOldestMinor && kLayouts.back().minor == kNewestMinor);
  return minor >= kOldestMinor && minor <= kNewestMinor ? &kLayouts[minor - kOldestMinor] : nullptr;
}

std::string UnknownVersionText(std::string_view version) {
  return Format(
      "Python frames are left out, as the program runs Python {} and Ridge reads only the releases "
      "from 3.{} to 3.{} that have a GIL.",
      version, kOldestMinor, kNewestMinor);
}

std::string Memory::Bytes(uint64_t address, size_t size) const {
  std::string bytes(size, '\0');
  void* const source = reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
  if (pid_ == 0) {
    std::memcpy(bytes.data(), source, size);
  } else {
    const iovec to{bytes.data(), size}, from{source, size};
    process_vm_readv(pid_, &to, 1, &from, 1, 0);
  }
  return bytes;
}

std::string TextOf(const Layout& layout, const Memory& memory, uint64_t object) {
  constexpr uint64_t kLongest = 4096;
  constexpr uint8_t kIsCompact = 0x20, kIsAscii = 0x40;
  const std::string head = memory.Bytes(object, 40);
  const uint64_t length = FieldAt(head.data(), 16);
  const auto state = FieldAt<uint8_t>(head.data(), 32);
  const size_t width = state >> 2 & 7;
  if (!(state & kIsCompact) || length > kLongest || !std::has_single_bit(width)) return "";
  const bool is_old = layout.minor < 12;
  if (state & kIsAscii) return memory.Bytes(object + (is_old ? 48 : 40), length);

  const std::string units = memory.Bytes(object + (is_old ? 72 : 56), length * width);
  rapidjson::StringBuffer text;
  for (size_t i = 0; i < units.size(); i += width) {
    uint32_t character = 0;
    std::memcpy(&character, &units[i], width);
    rapidjson::UTF8<>::Encode(text, std::min<uint32_t>(character, 0x10ffff));
  }
  return {text.GetString(), text.GetSize()};
}

}  // namespace ridge::python
