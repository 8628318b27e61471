#pragma once

#include <map>
#include <optional>
#include <string>

#include "team/registry.hpp"

namespace ridge::team {

// The collections that one import writes. They have names of their own, which nobody else reads or
// writes until Commit, so that imports need no lock and a killed one harms nothing.
class Generation {
 public:
  // `base` is the entry that it is to replace.
  Generation(mongo::Connection& connection, std::string database, std::optional<Entry> base);
  // Drops the collections, unless an entry may name them.
  ~Generation();
  Generation(const Generation&) = delete;
  Generation& operator=(const Generation&) = delete;

  [[nodiscard]] const std::string& Id() const { return id_; }

  std::string NewBucket();
  // The collection in which the table waits for its name.
  std::string StageTable(const std::string& table);
  // `index` is the specification of one in JSON, or empty.
  void Fill(const std::string& collection, std::string_view index,
            const mongo::DocumentSource& make);

  // Completes `entry` and makes it the workload's. Returns false if another import came first.
  bool Commit(Entry& entry);

 private:
  [[nodiscard]] std::vector<std::string> GarbageOnceCommitted(const Entry& entry) const;

  mongo::Connection& connection_;
  std::string database_;
  std::optional<Entry> base_;
  std::string id_;
  int buckets_ = 0;
  std::vector<std::string> tables_;
  std::map<std::string, int64_t> documents_;  // In each collection.
  bool may_be_committed_ = false;
};

// Whether the collection is one of a generation's, and not a table under its old name.
bool IsGenerationCollection(std::string_view collection);

// What follows a commit: drops the garbage, and gives the tables their old names. Anyone may repeat
// it, at any time.
void Settle(mongo::Connection& connection, const Entry& entry);

// Throws Error unless `name` is, exactly, that of a registered workload.
void Remove(mongo::Connection& connection, const std::string& name);

}  // namespace ridge::team
