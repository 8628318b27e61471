#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "import/traces/chrome_items.hpp"
#include "import/traces/viewer_event.hpp"
#include "record/records.hpp"

namespace ridge {

// rocprof v1's Chrome trace has no categories. It makes up a process for each kind of event, and
// has the true process, thread and nanoseconds in the arguments.
class RocprofEvents {
 public:
  struct Slice {
    std::string_view pid;
    std::string thread;
    int64_t end_ns = 0;
  };

  // Whether the event is a name that rocprof gives to one of its processes. They come first.
  static bool IsLabel(const ChromeItem& item);

  // Reads the arrows from calls to GPU work, and the GPU's description. Both follow the slices.
  explicit RocprofEvents(const std::filesystem::path& path);

  // Fills in `filed`, which stays valid until the next call. Nothing for what is no work.
  std::optional<Slice> Translate(const ChromeItem& item, FiledEvent& filed);
  [[nodiscard]] const record::Device& Device() const { return device_; }

 private:
  using Point = std::pair<int64_t, int64_t>;  // A thread or process, and a microsecond.

  void DescribeDevice(std::string_view key, std::string_view value);

  std::map<Point, uint64_t> flows_out_;  // By thread.
  std::multimap<Point, uint64_t> flows_in_;
  record::Device device_{0, "amd"};
  std::string agent_;
};

}  // namespace ridge
