#include "tables/sql/row_buffer.hpp"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstring>
#include <utility>

namespace ridge::sql {
namespace {

using tables::Kind;
using tables::Value;

// A slot without its padding.
constexpr size_t kSlotBytes = offsetof(Slot, kind) + sizeof(Kind);

void Append(std::span<const Slot> slots, std::string& bytes) {
  for (const Slot& slot : slots) bytes.append(reinterpret_cast<const char*>(&slot), kSlotBytes);
}

}  // namespace

const std::string& TextPool::Keep(std::string_view text) {
  if (const auto known = places_.find(text); known != places_.end()) return *known->second;
  const std::string& kept = texts_.emplace_back(text);
  places_.emplace(kept, &kept);
  return kept;
}

Slot Slot::Of(const Value& value, TextPool& texts) {
  if (const auto* number = std::get_if<int64_t>(&value))
    return {std::bit_cast<uint64_t>(*number), Kind::kInteger};
  if (const auto* number = std::get_if<double>(&value))
    return {std::bit_cast<uint64_t>(*number), Kind::kNumber};
  if (const auto* text = std::get_if<std::string_view>(&value))
    return {std::bit_cast<uint64_t>(&texts.Keep(*text)), Kind::kText};
  if (const auto* flag = std::get_if<bool>(&value)) return {*flag, Kind::kInteger};
  return {};
}

Value Slot::Get() const {
  if (kind == Kind::kInteger) return std::bit_cast<int64_t>(bits);
  if (kind == Kind::kNumber) return std::bit_cast<double>(bits);
  if (kind == Kind::kText) return std::string_view(*std::bit_cast<const std::string*>(bits));
  return {};
}

void RowBuffer::Add(std::span<const Slot> row) {
  constexpr size_t kMostHeldBytes = 16 << 20;
  const std::span keys = row.first(descends_.size());
  key_.clear();
  Append(keys, key_);
  const auto [place, is_new] = group_of_.try_emplace(key_, groups_.size());
  if (is_new) groups_.push_back({{keys.begin(), keys.end()}});
  std::string& rows = groups_[place->second].rows;
  rows += '\n';  // A row that has nothing but keys must still count.
  Append(row.subspan(keys.size()), rows);
  held_bytes_ += 1 + (row.size() - keys.size()) * kSlotBytes;
  if (held_bytes_ > kMostHeldBytes) Spill();
}

void RowBuffer::Spill() {
  for (Group& group : groups_) {
    if (group.rows.empty()) continue;
    group.spilled.emplace_back(file_.Append(std::as_bytes(std::span(group.rows))),
                               group.rows.size());
    std::string().swap(group.rows);
  }
  held_bytes_ = 0;
}

// Values compare as SQLite's do, since a column has one type: NULL first, and text by its bytes.
void RowBuffer::SortGroups() {
  group_of_.clear();
  std::ranges::sort(groups_, [&](const Group& a, const Group& b) {
    for (size_t i = 0; i < descends_.size(); ++i) {
      const Value first = a.keys[i].Get(), second = b.keys[i].Get();
      if (first != second) return (first < second) != descends_[i];
    }
    return false;
  });
}

bool RowBuffer::NextBlock() {
  if (!group_of_.empty()) SortGroups();
  for (; group_ < groups_.size(); ++group_, next_block_ = 0) {
    Group& group = groups_[group_];
    if (next_block_ < group.spilled.size()) {
      const auto [place, size] = group.spilled[next_block_++];
      block_.resize(size);
      file_.Read(place, std::as_writable_bytes(std::span(block_)));
    } else {
      block_ = std::exchange(group.rows, {});
    }
    unread_ = block_;
    if (!unread_.empty()) return true;
  }
  return false;
}

bool RowBuffer::Next(std::span<Slot> row) {
  if (unread_.empty() && !NextBlock()) return false;
  std::ranges::copy(groups_[group_].keys, row.begin());
  unread_.remove_prefix(1);
  for (Slot& slot : row.subspan(descends_.size())) {
    std::memcpy(static_cast<void*>(&slot), unread_.data(), kSlotBytes);
    unread_.remove_prefix(kSlotBytes);
  }
  return true;
}

}  // namespace ridge::sql
