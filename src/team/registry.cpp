#include "team/registry.hpp"

#include <algorithm>
#include <map>

namespace ridge::team {
namespace {

using mongo::Document;
using mongo::Field;

constexpr const char* kDatabase = "workload_names";
constexpr const char* kCollection = "names";

Document Encode(const StoredFiles& files) {
  Document document;
  document.Text("bucket", files.bucket)
      .Integer("digest", static_cast<int64_t>(files.digest))
      .Integer("bytes", files.bytes)
      .Text("folder", files.folder)
      .Text("selector", files.selector);
  return document;
}

StoredFiles DecodeFiles(const Field& files) {
  return {files["bucket"].Text(), static_cast<uint64_t>(files["digest"].integer),
          files["bytes"].integer, files["folder"].Text(), files["selector"].Text()};
}

Document Encode(const Entry& entry) {
  std::vector<Document> recordings;
  for (const StoredFiles& files : entry.recordings) recordings.push_back(Encode(files));
  Document document;
  document.Integer("version", entry.version)
      .Text("generation", entry.generation)
      .Date("imported", entry.imported_at * 1000)
      .Text("team", entry.label.team)
      .Text("workload", entry.label.workload)
      .Text("soc", entry.label.soc)
      .Integer("dispatches", entry.dispatches)
      .Array("recordings", recordings)
      .Texts("tables", entry.tables)
      .Texts("garbage", entry.garbage);
  if (entry.merged) document.Nested("merged", Encode(*entry.merged));
  return document;
}

// An ObjectId starts with the time it was made, most significant byte first.
int64_t SecondsIn(const Field& id) {
  int64_t seconds = 0;
  if (id.kind != Field::Kind::kBytes) return seconds;
  for (const char byte : id.bytes.substr(0, 4)) seconds = seconds << 8 | static_cast<uint8_t>(byte);
  return seconds;
}

Entry Decode(const Field& document) {
  const Field own = document["ridge"];
  Entry entry{
      .name = document["name"].Text(),
      .imported_at = own ? own["imported"].integer / 1000 : SecondsIn(document["_id"]),
      .version = own["version"].integer,
      .generation = own["generation"].Text(),
      .label = {own["team"].Text(), own["workload"].Text(), own["soc"].Text()},
      .dispatches = own["dispatches"].integer,
      .tables = own["tables"].Texts(),
      .garbage = own["garbage"].Texts(),
  };
  for (const Field& files : own["recordings"].Children())
    entry.recordings.push_back(DecodeFiles(files));
  if (own["merged"]) entry.merged = DecodeFiles(own["merged"]);
  return entry;
}

// Only a database that is named like a workload's is ever read or dropped as one. The old tool
// can register a name twice.
std::vector<Entry> ReadEntries(mongo::Connection& connection, const Document& filter) {
  std::map<std::string, Entry> by_name;
  connection.Find({kDatabase, kCollection}, filter, {}, [&](const Field& document) {
    Entry entry = Decode(document);
    if (!entry.name.starts_with(kDatabasePrefix) && !entry.name.starts_with(kOmniperfPrefix))
      return;
    Entry& known = by_name[entry.name];
    if (known.IsFromOldTool()) known = std::move(entry);
  });
  std::vector<Entry> entries;
  for (auto& [name, entry] : by_name) entries.push_back(std::move(entry));
  return entries;
}

Document FilterFor(const Entry& entry) {
  Document filter;
  filter.Text("name", entry.name);
  if (entry.IsFromOldTool()) {
    filter.Nested("ridge", Document().Boolean("$exists", false));
  } else {
    filter.Text("ridge.generation", entry.generation);
  }
  return filter;
}

// Returns whether a document was written.
bool WriteOne(mongo::Connection& connection, std::string_view command, std::string_view list,
              const Document& statement) {
  const Document reply = connection.Write(
      kDatabase, Document().Text(command, kCollection).Array(list, {&statement, 1}));
  return reply.View()["n"].integer > 0;
}

}  // namespace

void Entry::RequireKnownLayout() const {
  if (version <= kLayoutVersion) return;
  throw Error("{} was stored by a newer Ridge (layout {}, and this one reads {}); update Ridge",
              name, version, kLayoutVersion);
}

std::string Entry::ShortName() const {
  return name.substr(name.starts_with(kDatabasePrefix) ? kDatabasePrefix.size() : 0);
}

std::vector<Entry> ListEntries(mongo::Connection& connection) {
  return ReadEntries(connection, {});
}

std::optional<Entry> FindEntry(mongo::Connection& connection, const std::string& name) {
  std::vector<Entry> entries = ReadEntries(connection, Document().Text("name", name));
  if (entries.empty()) return std::nullopt;
  return std::move(entries.front());
}

std::vector<Entry> EntriesCalled(std::vector<Entry> entries, std::string_view text) {
  if (text.empty()) return entries;
  for (const Entry& entry : entries) {
    if (entry.name == text || entry.ShortName() == text) return {entry};
  }
  std::erase_if(entries, [&](const Entry& entry) {
    const auto& [team, workload, soc] = entry.label;
    if (!entry.IsFromOldTool())
      return text != workload && text != team + "/" + workload && text != team + "/";
    return !text.ends_with('/') ||
           !entry.ShortName().starts_with(Format("{}_", text.substr(0, text.size() - 1)));
  });
  return entries;
}

Entry OnlyEntryCalled(mongo::Connection& connection, std::string_view text) {
  constexpr size_t kMostListed = 20;
  std::vector<Entry> entries = EntriesCalled(ListEntries(connection), text);
  if (entries.empty())
    throw Error("no stored workload is called '{}'; see ridge database --list", text);
  if (entries.size() == 1) return std::move(entries.front());
  std::string list;
  for (const Entry& entry : std::span(entries).first(std::min(entries.size(), kMostListed)))
    list += "\n  " + entry.ShortName();
  throw Error("'{}' can mean {} stored workloads; name one, such as:{}", text, entries.size(),
              list);
}

// Both try a write that has no effect.
void RequireRegistryAccess(mongo::Connection& connection) {
  WriteOne(connection, "update", "updates",
           Document::Parse(R"({"q": {"_id": {"$in": []}}, "u": {"$set": {"name": ""}}})"));
}

void RequireWriteAccess(mongo::Connection& connection, const std::string& name) {
  connection.Drop({name, "ridge.none"});
}

bool ReplaceEntry(mongo::Connection& connection, const std::optional<Entry>& expected,
                  const Entry& entry) {
  if (expected) {
    return WriteOne(
        connection, "update", "updates",
        Document()
            .Nested("q", FilterFor(*expected))
            .Nested("u", Document().Nested("$set", Document().Nested("ridge", Encode(entry)))));
  }
  try {
    // With the name as its key, only one of two first imports can add an entry.
    return WriteOne(
        connection, "insert", "documents",
        Document().Text("_id", entry.name).Text("name", entry.name).Nested("ridge", Encode(entry)));
  } catch (const mongo::Refusal& refusal) {
    if (refusal.Code() != mongo::Refusal::kDuplicateKey) throw;
    return false;
  }
}

bool DeleteEntry(mongo::Connection& connection, const Entry& expected) {
  return WriteOne(connection, "delete", "deletes",
                  Document().Nested("q", FilterFor(expected)).Integer("limit", 0));
}

}  // namespace ridge::team
