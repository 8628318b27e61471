#include "import/xla/xplane_file.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "import/input_file.hpp"
#include "import/traces/perfetto_state.hpp"

namespace ridge::xplane {
namespace {

using perfetto::ForEachField;
using perfetto::Take;
using protozero::pbf_reader;

constexpr size_t kBlockBytes = size_t{256} << 10;

// Nothing at the end of the file.
std::optional<uint64_t> ReadVarint(InputFile& file) {
  std::string bytes;
  for (char byte = -1; byte & 0x80; bytes += byte) {
    if (bytes.size() < protozero::max_varint_length && file.Read(&byte, 1) == 1) continue;
    if (bytes.empty()) return std::nullopt;
    throw protozero::exception();
  }
  const char* next = bytes.data();
  return protozero::decode_varint(&next, next + bytes.size());
}

// The buffer grows only as bytes arrive, since the size may be wrong.
bool ReadBytes(InputFile& file, uint64_t size, bool is_kept, std::string& buffer) {
  buffer.clear();
  if (is_kept) buffer.reserve(std::min(size, file.ExpectedBytes()));
  while (size > 0) {
    const size_t count = std::min<uint64_t>(size, kBlockBytes);
    const size_t start = is_kept ? buffer.size() : 0;
    buffer.resize(start + count);
    if (file.Read(buffer.data() + start, count) < count) return false;
    size -= count;
  }
  return true;
}

std::pair<uint64_t, std::string_view> EntryOf(std::string_view message) {
  std::pair<uint64_t, std::string_view> found;
  ForEachField(message, [&](pbf_reader& field) {
    return Take(field, entry::kKey, found.first) || Take(field, entry::kValue, found.second);
  });
  return found;
}

}  // namespace

std::optional<std::string_view> NameOfFirstMessage(std::string_view head) {
  if (!head.starts_with('\n')) return std::nullopt;
  try {
    const char* next = head.data() + 1;
    const char* const end = head.data() + head.size();
    protozero::skip_varint(&next, end);
    pbf_reader field(next, end - next);
    // An id may come first.
    if (field.next() && field.tag() == 1 && field.has_wire_type(protozero::pbf_wire_type::varint)) {
      field.skip();
      field.next();
    }
    std::string_view name;
    if (field.tag() > plane::kName || !Take(field, field.tag(), name)) return std::nullopt;
    const auto is_printable = [](char c) { return c >= ' ' && c <= '~'; };
    if (!name.empty() && std::ranges::all_of(name, is_printable)) return name;
  } catch (const protozero::exception&) {
    return std::nullopt;
  }
  return std::nullopt;
}

bool IsXPlane(const std::filesystem::path& path) {
  const std::string head = ReadFirstBytes(path, 512);
  const std::string_view name = NameOfFirstMessage(head).value_or("");
  return name.starts_with("/host:") || name.starts_with("/device:") || name.starts_with("#Chip") ||
         name == kEnvironmentPlane;
}

bool ReadFields(const std::filesystem::path& path, uint64_t most_bytes,
                const std::function<void(uint32_t, std::string_view)>& visit) {
  InputFile file(path);
  std::string buffer;
  try {
    while (const std::optional<uint64_t> key = ReadVarint(file)) {
      const auto type = static_cast<protozero::pbf_wire_type>(*key & 7);
      const std::optional<uint64_t> size = ReadVarint(file);
      if (!size || type != protozero::pbf_wire_type::length_delimited) return false;
      if (*size > kPlaneBytes) {
        throw Error("{} has a plane larger than the limit of {} GiB; record fewer steps",
                    path.string(), kPlaneBytes >> 30);
      }
      if (!ReadBytes(file, *size, *size <= most_bytes, buffer)) return false;
      if (*size <= most_bytes) visit(static_cast<uint32_t>(*key >> 3), buffer);
    }
  } catch (const protozero::exception&) {
    return false;
  }
  return !file.CutOff();
}

std::vector<std::string> HostsIn(const std::filesystem::path& path) {
  constexpr size_t kLongestName = 300, kMostHosts = 1024;
  std::vector<std::string> hosts;
  ReadFields(path, kLongestName, [&](uint32_t number, std::string_view bytes) {
    if (number == space::kHostnames && hosts.size() < kMostHosts)
      hosts.emplace_back(bytes.substr(0, bytes.find(':')));
  });
  return hosts;
}

Plane::Plane(std::string_view message) {
  ForEachField(message, [&](pbf_reader& field) {
    const uint32_t number = field.tag();
    std::string_view bytes;
    if (!Take(field, number, bytes)) return false;
    if (number == plane::kName) name = bytes;
    if (number == plane::kLines) lines.push_back(bytes);
    if (number == plane::kStats) stats.push_back(bytes);
    if (number == plane::kEventMetadata) event_metadata.insert(EntryOf(bytes));
    if (number == plane::kStatMetadata) {
      const auto [id, value] = EntryOf(bytes);
      std::string_view& text = stat_names[id];
      ForEachField(value, [&](pbf_reader& inner) { return Take(inner, metadata::kName, text); });
    }
    return true;
  });
}

Stat Plane::StatOf(std::string_view message) const {
  // No text that Ridge reads is longer, and one that many events share is copied for each.
  constexpr size_t kLongestText = 1024;
  const auto named = [&](uint64_t id) {
    const auto found = stat_names.find(id);
    return found == stat_names.end() ? "" : found->second.substr(0, kLongestText);
  };
  Stat found;
  std::string_view text;
  std::optional<uint64_t> count, integer;
  std::optional<double> number;
  ForEachField(message, [&](pbf_reader& field) {
    return Take(field, stat::kMetadataId, found.name_id) || Take(field, stat::kUnsigned, count) ||
           Take(field, stat::kSigned, integer) || Take(field, stat::kRef, found.text_id) ||
           Take(field, stat::kText, text) || Take(field, stat::kDouble, number);
  });
  found.name = named(found.name_id);
  found.text = found.text_id ? named(*found.text_id) : text;
  if (count) found.text = std::to_string(*count);
  if (integer) found.text = std::to_string(static_cast<int64_t>(*integer));
  if (number) found.text = Format("{}", *number);
  return found;
}

std::string Plane::Find(std::string_view stat_name) const {
  for (const std::string_view message : stats) {
    if (Stat one = StatOf(message); one.name == stat_name) return std::move(one.text);
  }
  return "";
}

}  // namespace ridge::xplane
