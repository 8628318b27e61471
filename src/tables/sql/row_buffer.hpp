#pragma once

#include <deque>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/scratch_file.hpp"
#include "tables/declaration/type.hpp"

namespace ridge::sql {

// Gives each text a place that lasts.
class TextPool {
 public:
  const std::string& Keep(std::string_view text);

 private:
  std::deque<std::string> texts_;
  std::unordered_map<std::string_view, const std::string*> places_;
};

// One value of a row, with its text in a pool.
struct Slot {
  uint64_t bits = 0;
  tables::Kind kind = tables::Kind::kNull;

  static Slot Of(const tables::Value& value, TextPool& texts);
  [[nodiscard]] tables::Value Get() const;
};

// Holds any number of rows in bounded memory, and gives them back in the order of their first
// values. Rows with the same keys are filed together as they come, so none is ever sorted.
class RowBuffer {
 public:
  // `descends` has an entry for each key.
  explicit RowBuffer(std::vector<bool> descends) : descends_(std::move(descends)) {}

  void Add(std::span<const Slot> row);
  // No row may be added once this has been called. False at the end.
  bool Next(std::span<Slot> row);

 private:
  struct Group {
    std::vector<Slot> keys;
    std::vector<std::pair<uint64_t, size_t>> spilled;  // The places and sizes of its earlier rows.
    std::string rows;
  };

  void Spill();
  void SortGroups();
  bool NextBlock();

  std::vector<bool> descends_;
  std::vector<Group> groups_;
  std::unordered_map<std::string, size_t> group_of_;  // Only while rows are added.
  std::string key_;
  size_t held_bytes_ = 0;
  ScratchFile file_;

  size_t group_ = 0;
  size_t next_block_ = 0;
  std::string block_;
  std::string_view unread_;
};

}  // namespace ridge::sql
