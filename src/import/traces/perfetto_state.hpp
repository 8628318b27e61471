#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include <protozero/pbf_reader.hpp>

// The packets of a Perfetto trace, and what they leave behind for later ones. Every function may
// throw protozero::exception.
namespace ridge::perfetto {

// Streams the packets of a trace file, those inside compressed ones included. Returns false if the
// file breaks off, or `visit` throws protozero::exception; what came before has been visited.
bool ReadPackets(const std::filesystem::path& path,
                 const std::function<void(std::string_view packet)>& visit);

// Calls `visit` for each field of a message, and skips those for which it returns false.
void ForEachField(std::string_view message, auto visit) {
  for (protozero::pbf_reader field(message.data(), message.size()); field.next();) {
    if (!visit(field)) field.skip();
  }
}

// Each takes the field at hand if it has that number and a type that fits.
inline bool Take(protozero::pbf_reader& field, uint32_t number, std::string_view& value) {
  if (field.tag() != number || !field.has_wire_type(protozero::pbf_wire_type::length_delimited))
    return false;
  const protozero::data_view bytes = field.get_view();
  value = {bytes.data(), bytes.size()};
  return true;
}

inline bool Take(protozero::pbf_reader& field, uint32_t number, uint64_t& value) {
  const bool is_fixed = field.has_wire_type(protozero::pbf_wire_type::fixed64);
  if (field.tag() != number ||
      !(is_fixed || field.has_wire_type(protozero::pbf_wire_type::varint))) {
    return false;
  }
  value = is_fixed ? field.get_fixed64() : field.get_uint64();
  return true;
}

inline bool Take(protozero::pbf_reader& field, uint32_t number, double& value) {
  if (field.tag() != number || !field.has_wire_type(protozero::pbf_wire_type::fixed64))
    return false;
  value = field.get_double();
  return true;
}

template <typename Value>
bool Take(protozero::pbf_reader& field, uint32_t number, std::optional<Value>& value) {
  Value taken{};
  if (!Take(field, number, taken)) return false;
  value = taken;
  return true;
}

// How far each of the system's clocks is behind the one that the timeline uses.
using ClockOffsets = std::map<uint64_t, uint64_t>;

// The packets that one thread wrote, which share interned texts, defaults and clocks.
class Sequence {
 public:
  void ClearIncrementalState();
  void AddInterned(std::string_view message);
  void SetDefaults(std::string_view defaults);
  void AddSnapshot(std::string_view snapshot, ClockOffsets& offsets);

  // Empty if it is unknown. `table` is a field of InternedData.
  [[nodiscard]] std::string_view Interned(uint32_t table, uint64_t iid) const;
  [[nodiscard]] uint64_t DefaultTrack() const { return default_track_; }
  // Must see each packet's timestamp, as it may count from the one before.
  std::optional<int64_t> TimeOf(uint64_t timestamp, std::optional<uint64_t> clock_id,
                                const ClockOffsets& offsets);

 private:
  struct Clock {
    uint64_t now = 0;
    uint64_t unit_ns = 1;
    uint64_t offset_ns = 0;
    uint64_t is_incremental = 0;
  };

  std::map<uint32_t, std::unordered_map<uint64_t, std::string>> interned_;
  std::map<uint64_t, Clock> own_clocks_;
  std::optional<uint64_t> default_clock_;
  uint64_t default_track_ = 0;
};

}  // namespace ridge::perfetto
