#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "team/mongo/connection.hpp"
#include "team/names.hpp"

// The collection workload_names.names. A workload exists, to a reader, by its entry there and in
// the form that the entry gives. See docs/database.md.
namespace ridge::team {

inline constexpr int64_t kLayoutVersion = 1;

// A folder's files, in a GridFS bucket that never changes once an entry names it.
struct StoredFiles {
  std::string bucket;
  uint64_t digest = 0;
  int64_t bytes = 0;
  std::string folder;    // The recording's name, which some formats take from their folder.
  std::string selector;  // See LocalFiles::Selector.
};

struct Entry {
  std::string name;         // Of its database.
  int64_t imported_at = 0;  // In seconds since 1970; 0 if unknown.
  // The rest is empty, and 0, for what rocprof-compute imported.
  int64_t version = 0;
  std::string generation;  // Random, and new with each import.
  Label label;
  int64_t dispatches = 0;
  std::vector<StoredFiles> recordings;
  std::optional<StoredFiles> merged;  // If there are several.
  std::vector<std::string> tables;
  std::vector<std::string> garbage;  // Collections of earlier generations and of failed imports.

  [[nodiscard]] bool IsFromOldTool() const { return version == 0; }
  // Throws Error if a later Ridge wrote it.
  void RequireKnownLayout() const;
  // The name without the prefix that all have.
  [[nodiscard]] std::string ShortName() const;
};

// In the order of their names.
std::vector<Entry> ListEntries(mongo::Connection& connection);
std::optional<Entry> FindEntry(mongo::Connection& connection, const std::string& name);

// Those that the user can mean: by the name, the short name, WORKLOAD, TEAM/WORKLOAD or TEAM/.
// All for an empty text.
std::vector<Entry> EntriesCalled(std::vector<Entry> entries, std::string_view text);
// Throws Error unless there is exactly one.
Entry OnlyEntryCalled(mongo::Connection& connection, std::string_view text);

// These throw Error unless the user may change the registry, or the workload `name`.
void RequireRegistryAccess(mongo::Connection& connection);
void RequireWriteAccess(mongo::Connection& connection, const std::string& name);

// Each is one atomic write, and returns false if the entry is no longer `expected`.
bool ReplaceEntry(mongo::Connection& connection, const std::optional<Entry>& expected,
                  const Entry& entry);
bool DeleteEntry(mongo::Connection& connection, const Entry& expected);

}  // namespace ridge::team
