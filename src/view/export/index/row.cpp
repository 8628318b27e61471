#include "view/export/index/row.hpp"

#include <array>
#include <type_traits>

namespace ridge::index {
namespace {

constexpr size_t kBlockEntries = 2048;
constexpr int kZooms = 64;

// The finest zoom at which two neighbours are merged.
template <typename Entry>
int MergingZoom(const Entry& a, const Entry& b) {
  return static_cast<int>(
      std::bit_width(static_cast<uint64_t>((a.begin_ns ^ b.begin_ns) | a.Longest() | b.Longest())));
}

template <typename Entry>
void Append(std::vector<Entry>& entries, const Entry& entry, int zoom) {
  if (entries.empty() || MergingZoom(entries.back(), entry) > zoom) return entries.push_back(entry);
  entries.back().Absorb(entry);
}

template <typename Entry, typename Visit>
void Decode(const std::string& bytes, Visit visit) {
  NumberReader numbers{bytes.data(), bytes.data() + bytes.size()};
  for (Entry entry; numbers.next < numbers.end;) {
    entry.Advance(numbers);
    visit(entry);
  }
}

template <typename Entry>
std::string Encode(const std::vector<Entry>& entries) {
  std::string bytes;
  Entry previous;
  for (const Entry& entry : entries) {
    entry.Put(previous, bytes);
    previous = entry;
  }
  return bytes;
}

std::string Load(const ScratchFile& file, uint64_t place, size_t size) {
  std::string bytes(size, 0);
  file.Read(place, std::as_writable_bytes(std::span(bytes)));
  return bytes;
}

}  // namespace

template <typename Entry>
void Row<Entry>::Add(const Entry& entry, ScratchFile& file) {
  entry.Put(previous_, open_);
  previous_ = entry;
  if (++open_count_ == kBlockEntries) Seal(file);
}

template <typename Entry>
void Row<Entry>::Seal(ScratchFile& file) {
  if (open_count_ == 0) return;
  Block& block = blocks_.emplace_back();
  const auto store = [&](int zoom, const std::string& bytes) {
    block.levels.push_back(
        {zoom, static_cast<uint32_t>(bytes.size()), file.Append(std::as_bytes(std::span(bytes)))});
  };
  store(kExact, open_);

  std::vector<Entry> entries;
  entries.reserve(open_count_);
  std::array<size_t, kZooms> merges{};
  Decode<Entry>(open_, [&](const Entry& entry) {
    if (!entries.empty()) ++merges[MergingZoom(entries.back(), entry)];
    entries.push_back(entry);
    if constexpr (std::is_same_v<Entry, Slice>) {
      if (entry.flow != 0) block.lowest_flow = std::min(block.lowest_flow, entry.flow);
      block.highest_flow = std::max(block.highest_flow, entry.flow);
    }
  });
  block.span = {entries.front().begin_ns, entries.back().end_ns};

  size_t left = entries.size();
  for (int zoom = 0; zoom < kZooms; ++zoom) {
    left -= merges[zoom];
    if (left * 4 > entries.size()) continue;
    std::vector<Entry> coarser;
    for (const Entry& entry : entries) Append(coarser, entry, zoom);
    entries = std::move(coarser);
    store(zoom, Encode(entries));
  }
  std::string().swap(open_);
  open_count_ = 0;
  previous_ = {};
}

template <typename Entry>
std::vector<Entry> Row<Entry>::Read(const ScratchFile& file, const timeline::Window& window,
                                    int zoom, size_t most) const {
  auto block = std::ranges::partition_point(
      blocks_, [&](const Block& each) { return each.span.begin_ns < window.begin_ns; });
  if (block != blocks_.begin()) --block;
  std::vector<Entry> entries;
  for (; block != blocks_.end() && block->span.begin_ns <= window.end_ns; ++block) {
    if (entries.size() > kBlockEntries && entries.size() - kBlockEntries > most) break;
    const Level& level = *--std::ranges::upper_bound(block->levels, zoom, {}, &Level::zoom);
    Decode<Entry>(Load(file, level.place, level.size), [&](const Entry& entry) {
      if (entry.begin_ns <= window.end_ns) Append(entries, entry, zoom);
    });
  }
  const auto first = std::ranges::partition_point(
      entries, [&](const Entry& entry) { return entry.end_ns < window.begin_ns; });
  if (first != entries.begin()) entries.erase(entries.begin(), first - 1);
  return entries;
}

template <typename Entry>
std::vector<Entry> Row<Entry>::WithFlow(const ScratchFile& file, uint64_t flow) const {
  std::vector<Entry> entries;
  if constexpr (std::is_same_v<Entry, Slice>) {
    for (const Block& block : blocks_) {
      if (flow < block.lowest_flow || flow > block.highest_flow) continue;
      Decode<Entry>(Load(file, block.levels[0].place, block.levels[0].size), [&](auto& entry) {
        if (entry.flow == flow) entries.push_back(entry);
      });
    }
  }
  return entries;
}

template class Row<Slice>;
template class Row<Reading>;

}  // namespace ridge::index
