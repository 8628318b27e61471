#include "team/generation.hpp"

#include <algorithm>
#include <random>

namespace ridge::team {
namespace {

constexpr std::string_view kPrefix = "ridge.";

std::string RandomId() {
  std::random_device random;
  return Format("{:08x}{:08x}", random(), random());
}

std::string StagedTable(const std::string& generation, const std::string& table) {
  return Format("{}{}.table.{}", kPrefix, generation, table);
}

bool Contains(const std::vector<std::string>& names, const std::string& name) {
  return std::ranges::find(names, name) != names.end();
}

// Staged tables go first, so that a slow import cannot rename one into the place of a dropped one.
void DropAll(mongo::Connection& connection, const std::string& database,
             std::vector<std::string> collections) {
  std::ranges::stable_partition(collections, IsGenerationCollection);
  for (const std::string& collection : collections) connection.Drop({database, collection});
}

}  // namespace

bool IsGenerationCollection(std::string_view collection) { return collection.starts_with(kPrefix); }

Generation::Generation(mongo::Connection& connection, std::string database,
                       std::optional<Entry> base)
    : connection_(connection),
      database_(std::move(database)),
      base_(std::move(base)),
      id_(RandomId()) {}

Generation::~Generation() {
  if (may_be_committed_) return;
  try {
    for (const auto& [collection, count] : documents_) connection_.Drop({database_, collection});
  } catch (const Error&) {
    return;  // The next import of this workload counts them as garbage.
  }
}

std::string Generation::NewBucket() { return Format("{}{}.raw{}", kPrefix, id_, ++buckets_); }

std::string Generation::StageTable(const std::string& table) {
  if (!Contains(tables_, table)) tables_.push_back(table);
  return StagedTable(id_, table);
}

void Generation::Fill(const std::string& collection, std::string_view index,
                      const mongo::DocumentSource& make) {
  int64_t& count = documents_[collection];  // From here on, a failure drops the collection.
  if (!index.empty()) {
    const auto specification = mongo::Document::Parse(index);
    connection_.Write(
        database_,
        mongo::Document().Text("createIndexes", collection).Array("indexes", {&specification, 1}));
  }
  count += connection_.Fill({database_, collection}, make);
}

// Whoever wrote a collection that exists before this commit started from the same entry or an
// earlier one, and so cannot commit after it.
std::vector<std::string> Generation::GarbageOnceCommitted(const Entry& entry) const {
  std::vector<StoredFiles> kept = entry.recordings;
  if (entry.merged) kept.push_back(*entry.merged);
  const auto is_garbage = [&](const std::string& collection) {
    if (!IsGenerationCollection(collection))
      return base_ && base_->IsFromOldTool() && !Contains(tables_, collection);
    const std::string bucket = collection.substr(0, collection.rfind('.'));
    return !documents_.contains(collection) &&
           std::ranges::count(kept, bucket, &StoredFiles::bucket) == 0;
  };
  std::vector<std::string> garbage;
  for (const std::string& collection : connection_.Collections(database_)) {
    if (is_garbage(collection) ||
        (base_ && Contains(base_->garbage, collection) && !Contains(tables_, collection))) {
      garbage.push_back(collection);
    }
  }
  // Whether or not the import before has renamed them yet.
  for (const std::string& table : base_ ? base_->tables : std::vector<std::string>()) {
    if (!Contains(tables_, table)) garbage.push_back(table);
  }
  return garbage;
}

bool Generation::Commit(Entry& entry) {
  entry.name = database_;
  entry.version = kLayoutVersion;
  entry.generation = id_;
  // A table without rows has no collection.
  std::erase_if(tables_,
                [&](const std::string& table) { return documents_[StagedTable(id_, table)] == 0; });
  entry.tables = tables_;
  entry.garbage = GarbageOnceCommitted(entry);
  // If the workload was imported and removed meanwhile, the entry is as before but these are not.
  for (const auto& [collection, count] : documents_) {
    if (connection_.Count({database_, collection}) != count)
      throw Error("part of the import was dropped from {} while it ran; try again", database_);
  }
  may_be_committed_ = true;  // An error leaves it open whether the write arrived.
  may_be_committed_ = ReplaceEntry(connection_, base_, entry);
  return may_be_committed_;
}

void Settle(mongo::Connection& connection, const Entry& entry) {
  const std::optional<Entry> current = FindEntry(connection, entry.name);
  if (!current || current->generation != entry.generation) return;
  DropAll(connection, entry.name, entry.garbage);
  // A later generation drops these before it renames its own, so the latest always prevails.
  const std::vector<std::string> present = connection.Collections(entry.name);
  for (const std::string& table : entry.tables) {
    const std::string staged = StagedTable(entry.generation, table);
    if (Contains(present, staged)) connection.RenameOver({entry.name, staged}, table);
  }
}

void Remove(mongo::Connection& connection, const std::string& name) {
  const std::optional<Entry> entry = FindEntry(connection, name);
  if (!entry) {
    throw Error(
        "no workload is registered as '{}'; give its whole name, from ridge database --list", name);
  }
  entry->RequireKnownLayout();
  RequireWriteAccess(connection, name);
  // Listed first, to spare what an import that starts after the removal writes.
  std::vector<std::string> collections = connection.Collections(name);
  collections.insert(collections.end(), entry->tables.begin(), entry->tables.end());
  if (!DeleteEntry(connection, *entry))
    throw Error("someone else has just changed {}, so nothing was removed; try again", name);
  DropAll(connection, name, std::move(collections));
}

}  // namespace ridge::team
