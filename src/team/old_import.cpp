#include "team/old_import.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <unordered_map>

#include "base/csv_writer.hpp"
#include "base/text.hpp"
#include "team/generation.hpp"

namespace ridge::team {
namespace fs = std::filesystem;
namespace {

using mongo::Field;

constexpr std::string_view kMainTable = "pmc_perf";

// Tells imports apart: by the process that made the ObjectIds, and how often `index` began there.
using ImportKey = std::pair<std::string, int>;

// One import's rows of one collection.
class TableFile {
 public:
  void Open(const fs::path& path) {
    fs::create_directories(path.parent_path());
    csv_.emplace(path);
    heading_count_ = 0;
  }

  void Add(const std::vector<Field>& fields) {
    std::vector<const Field*> cells(headings_.size());
    for (const Field& field : fields) {
      if (field.key == "_id" || field.key == "index") continue;
      const auto [known, is_new] = columns_.try_emplace(std::string(field.key), headings_.size());
      if (is_new) headings_.emplace_back(field.key);
      cells.resize(headings_.size());
      cells[known->second] = &field;
    }
    if (heading_count_ == 0) WriteHeadings();
    for (const Field* cell : cells) WriteCell(cell ? *cell : Field());
    csv_->EndRow();
  }

  // Returns false if later rows had columns that the first lacked, so that it must be written
  // again.
  bool Close() {
    csv_->Close();
    csv_.reset();
    return heading_count_ == headings_.size();
  }

  [[nodiscard]] bool IsOpen() const { return csv_.has_value(); }

 private:
  void WriteHeadings() {
    for (const std::string& heading : headings_) csv_->Text(heading);
    csv_->EndRow();
    heading_count_ = headings_.size();
  }

  void WriteCell(const Field& cell) {
    if (cell.kind == Field::Kind::kInteger) return csv_->Integer(cell.integer);
    if (cell.kind == Field::Kind::kReal) return csv_->Number(cell.real);
    csv_->Text(cell.Text());
  }

  std::optional<CsvWriter> csv_;
  std::vector<std::string> headings_;
  std::unordered_map<std::string, size_t> columns_;
  size_t heading_count_ = 0;
};

class Rebuilder {
 public:
  Rebuilder(mongo::Connection& connection, fs::path folder)
      : connection_(connection), folder_(std::move(folder)) {}

  [[nodiscard]] size_t ImportCount() const { return numbers_.size(); }
  [[nodiscard]] fs::path FolderOf(size_t import) const { return folder_ / std::to_string(import); }

  void Read(const mongo::Namespace& table) {
    std::map<size_t, TableFile> files;
    for (bool is_whole = false; !is_whole;) {
      std::map<std::string, int> starts;
      connection_.Find(table, {}, {}, [&](const Field& document) {
        const std::vector<Field> fields = document.Children();
        const size_t import = ImportOf(fields, starts);
        TableFile& file = files[import];
        if (!file.IsOpen()) file.Open(FolderOf(import) / (FileName(table.collection) + ".csv"));
        file.Add(fields);
      });
      is_whole = true;
      for (auto& [import, file] : files) is_whole &= !file.IsOpen() || file.Close();
    }
  }

 private:
  // From 1, in the order of their first rows.
  size_t ImportOf(const std::vector<Field>& fields, std::map<std::string, int>& starts) {
    constexpr size_t kTimeBytes = 4, kProcessBytes = 5;
    const auto id = std::ranges::find(fields, "_id", &Field::key);
    const auto index = std::ranges::find(fields, "index", &Field::key);
    ImportKey key;
    // Omniperf 1.x wrote no index, and replaced what was there.
    if (index != fields.end()) {
      if (id != fields.end() && id->bytes.size() > kTimeBytes)
        key.first = id->bytes.substr(kTimeBytes, kProcessBytes);
      key.second = starts[key.first] += index->integer == 0 ? 1 : 0;
    }
    return numbers_.try_emplace(key, numbers_.size() + 1).first->second;
  }

  mongo::Connection& connection_;
  fs::path folder_;
  std::map<ImportKey, size_t> numbers_;
};

}  // namespace

std::vector<Note> RebuildOldImport(mongo::Connection& connection, const std::string& database,
                                   const fs::path& folder) {
  const fs::path others = folder / "earlier-imports";
  Rebuilder rebuilder(connection, others);
  rebuilder.Read({database, std::string(kMainTable)});
  const size_t last = rebuilder.ImportCount();
  if (last == 0)
    throw Error("{} is registered but has no {}; import it again", database, kMainTable);
  for (const std::string& collection : connection.Collections(database)) {
    if (collection != kMainTable && !IsGenerationCollection(collection))
      rebuilder.Read({database, collection});
  }

  const fs::directory_iterator listing(rebuilder.FolderOf(last));
  for (const fs::path& file : std::vector<fs::path>(begin(listing), end(listing)))
    fs::rename(file, folder / file.filename());
  fs::remove(rebuilder.FolderOf(last));
  if (rebuilder.ImportCount() == 1) {
    fs::remove(others);
    return {};
  }
  return {{"imported_again", Format("rocprof-compute appended {} to {}. The last is used; ridge "
                                    "database --export writes the others too.",
                                    Count(rebuilder.ImportCount(), "import"), database)}};
}

}  // namespace ridge::team
