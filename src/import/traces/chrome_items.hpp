#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string_view>
#include <utility>

// Streams a Chrome JSON trace of any size. Kineto does not escape what it writes, so an item that
// is not JSON is skipped, and reading goes on with the next.
namespace ridge {

inline constexpr std::string_view kEventsSection = "traceEvents";

// An element or member of a value at the top of the file, or that value if it has no parts. It is
// flattened to its strings and numbers: keys are joined by dots, and an array is one text such as
// "[[1,2],[3]]". A number is as it was written, less a final ".0".
struct ChromeItem {
  using Member = std::pair<std::string_view, std::string_view>;

  std::string_view section;  // The key at the top. A bare list is kEventsSection.
  std::span<const Member> members;
  std::span<const Member> arguments;  // Those of the member "args".

  [[nodiscard]] std::string_view Text(std::string_view key) const { return Find(members, key); }
  [[nodiscard]] std::string_view Argument(std::string_view key) const {
    return Find(arguments, key);
  }

 private:
  static std::string_view Find(std::span<const Member> among, std::string_view key) {
    for (const auto& [its_key, text] : among) {
      if (its_key == key) return text;
    }
    return {};
  }
};

struct ChromeFlaws {
  uint64_t events = 0;
  uint64_t other_items = 0;
  uint64_t first_line = 0;  // Where the first of either begins.
  bool is_cut_off = false;
};

// An item is valid only during its call. Throws Error past the limits on nesting and length.
ChromeFlaws ReadChromeItems(const std::filesystem::path& path,
                            const std::function<void(const ChromeItem&)>& visit);

}  // namespace ridge
