#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// XLA's profile is one XSpace message: a plane for the host and for each device, with a line for
// each thread or stream. Events and their stats name themselves through tables of their plane.
namespace ridge::xplane {

// The numbers of the fields that Ridge reads, by message.
namespace space {
enum : uint32_t { kPlanes = 1, kErrors = 2, kWarnings = 3, kHostnames = 4 };
}
namespace plane {
enum : uint32_t { kName = 2, kLines = 3, kEventMetadata = 4, kStatMetadata = 5, kStats = 6 };
}
namespace line {
enum : uint32_t { kId = 1, kName = 2, kTimestampNs = 3, kEvents = 4, kDisplayName = 11 };
}
namespace event {
enum : uint32_t { kMetadataId = 1, kOffsetPs = 2, kDurationPs = 3, kStats = 4, kOccurrences = 5 };
}
namespace stat {
enum : uint32_t { kMetadataId = 1, kDouble = 2, kUnsigned = 3, kSigned = 4, kText = 5, kRef = 7 };
}
namespace entry {
enum : uint32_t { kKey = 1, kValue = 2 };
}
namespace metadata {
enum : uint32_t { kId = 1, kName = 2, kDisplayName = 4, kStats = 5 };
}

// Protocol Buffers allow no larger message. docs/jax.md states the same figure.
inline constexpr uint64_t kPlaneBytes = uint64_t{2} << 30;

inline constexpr std::string_view kEnvironmentPlane = "Task Environment";

// If these bytes start with a message that has a name, as planes, HLO modules and graphs' nodes do.
std::optional<std::string_view> NameOfFirstMessage(std::string_view head);

bool IsXPlane(const std::filesystem::path& path);

// Streams the fields of the XSpace, less those longer than `most_bytes`. Returns false if the file
// breaks off, or `visit` throws protozero::exception; what came before has been visited.
bool ReadFields(const std::filesystem::path& path, uint64_t most_bytes,
                const std::function<void(uint32_t number, std::string_view bytes)>& visit);

// Those that the file names, without their ports.
std::vector<std::string> HostsIn(const std::filesystem::path& path);

// A value under a name. Either may be empty.
struct Stat {
  std::string_view name;
  std::string text;
  uint64_t name_id = 0;
  std::optional<uint64_t> text_id;  // The text is the name of another stat.
};

// It points into `message`. Every function may throw protozero::exception.
struct Plane {
  explicit Plane(std::string_view message);

  [[nodiscard]] Stat StatOf(std::string_view message) const;
  // The text of one of its own stats; empty if it has none of that name.
  [[nodiscard]] std::string Find(std::string_view stat_name) const;

  std::string_view name;
  std::vector<std::string_view> lines, stats;
  std::map<uint64_t, std::string_view> event_metadata, stat_names;
};

}  // namespace ridge::xplane
