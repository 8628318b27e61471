#include "team/scrub.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <memory>

#include <fcntl.h>
#include <protozero/pbf_reader.hpp>
#include <sqlite3.h>
#include <sys/mman.h>
#include <unistd.h>
#include <yaml-cpp/yaml.h>
#include <zlib.h>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/secrets.hpp"
#include "base/temporary_folder.hpp"
#include "import/csv/csv_file.hpp"
#include "import/input_file.hpp"
#include "import/read_only_database.hpp"
#include "import/recording.hpp"
#include "import/rocprofv3/process_readers.hpp"

namespace ridge::team {
namespace fs = std::filesystem;
namespace {

using Words = std::vector<std::string>;

constexpr size_t kNone = std::string::npos;
constexpr size_t kLongestCommandBytes = size_t{4} << 20;

// Replaces `length` bytes of a file, counted once it is decompressed.
struct Edit {
  size_t offset = 0;
  size_t length = 0;
  std::string text;
};
using Edits = std::vector<Edit>;  // In the file's order.

bool IsGzipped(const fs::path& file) { return file.extension() == ".gz"; }

void CopyEdited(const fs::path& file, const Edits& edits, const fs::path& copy, bool gzipped) {
  InputFile input(file);
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> output(
      gzopen(copy.c_str(), gzipped ? "wbe" : "wbeT"), gzclose);
  const auto write = [&](std::string_view bytes) {
    if (!output || gzfwrite(bytes.data(), 1, bytes.size(), output.get()) != bytes.size())
      throw Error("cannot write {}: {}", copy.string(), std::strerror(errno));
  };
  std::string buffer(size_t{1} << 20, '\0');
  size_t position = 0;
  const auto advance_to = [&](size_t offset, bool is_kept) {
    while (const size_t count =
               input.Read(buffer.data(), std::min(buffer.size(), offset - position))) {
      position += count;
      if (is_kept) write({buffer.data(), count});
    }
  };
  for (const Edit& edit : edits) {
    advance_to(edit.offset, true);
    write(edit.text);
    advance_to(edit.offset + edit.length, false);
  }
  advance_to(kNone, true);
  if (gzflush(output.get(), Z_FINISH) != Z_OK)
    throw Error("cannot write {}: {}", copy.string(), std::strerror(errno));
}

std::string CsvCell(std::string_view text) {
  std::string cell = "\"";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return cell + '"';
}

// A table that cannot be cut into cells is masked as plain text.
Edits SysinfoEdits(const fs::path& file) {
  std::string text = ReadFirstBytes(file, kLongestCommandBytes);
  const std::string original = text;
  try {
    CsvFile table(file, {.anchors = {"command"}, .free_form = true});
    const size_t column = table.Header().Find({"command"});
    table.ForEachRow([&](const CsvRow& row) {
      const std::string masked = MaskSecretsInLine(row.Text(column));
      if (masked == row.Text(column)) return;
      text.replace(text.find(row.Raw(column)), row.Raw(column).size(), CsvCell(masked));
    });
    if (table.Flaws().Has(Flaw::kMalformedRow) || table.Flaws().Has(Flaw::kCutOffRow))
      text = MaskSecretsInLine(text);
  } catch (const NoTableError&) {
    text = MaskSecretsInLine(text);
  }
  return text == original ? Edits() : Edits{{0, original.size(), text}};
}

// `remaining` is the command, as a list or as one line.
Edits ConfigEdits(const fs::path& file) {
  const std::string text = ReadSmallFile(file);
  YAML::Node options = YAML::Load(text);
  if (!options.IsMap() || !options["remaining"] || options["remaining"].IsNull()) return {};
  const bool is_line = options["remaining"].IsScalar();
  const Words command =
      is_line ? Words{options["remaining"].as<std::string>()} : options["remaining"].as<Words>();
  const Words masked = MaskSecrets(command);
  if (masked == command) return {};
  options["remaining"] = is_line ? YAML::Node(masked[0]) : YAML::Node(masked);
  return {{0, text.size(), YAML::Dump(options) + "\n"}};
}

// The edits that mask the secrets among `arguments`, which are views of `file`. Lengths are kept.
void MaskInPlace(std::string_view file, const std::vector<std::string_view>& arguments,
                 Edits& edits) {
  const Words masked = MaskSecrets({arguments.begin(), arguments.end()});
  for (size_t i = 0; i < arguments.size(); ++i) {
    const std::string_view argument = arguments[i];
    if (argument == masked[i]) continue;
    const std::string_view secret(std::ranges::mismatch(argument, masked[i]).in1, argument.end());
    edits.push_back({static_cast<size_t>(secret.data() - file.data()), secret.size(),
                     std::string(secret.size(), '*')});
  }
}

// The metadata, with its list "command", leads a file that may be gigabytes long.
Edits JsonEdits(const fs::path& file) {
  constexpr std::string_view kKey = R"("command":)";
  const std::string start = ReadFirstBytes(file, kLongestCommandBytes);
  const size_t key = start.find(kKey);
  if (key == kNone) return {};
  std::vector<std::string_view> arguments;
  for (size_t at = start.find_first_of("\"]", key + kKey.size()); at != kNone && start[at] == '"';
       at = start.find_first_of("\"]", at + 1)) {
    const size_t first = ++at;
    while (at < start.size() && start[at] != '"') at += start[at] == '\\' ? 2 : 1;
    arguments.push_back(std::string_view(start).substr(first, at - first));
  }
  Edits edits;
  MaskInPlace(start, arguments, edits);
  return edits;
}

// Perfetto's library describes a process, with its arguments, once for each thread that traces.
Edits PerfettoEdits(const fs::path& file) {
  constexpr uint32_t kPacket = 1, kTrackDescriptor = 60, kProcess = 3, kCommandLine = 2;
  constexpr auto kNested = protozero::pbf_wire_type::length_delimited;
  if (IsGzipped(file)) {
    const TemporaryFolder scratch;
    CopyEdited(file, {}, scratch.Path() / "plain", false);
    return PerfettoEdits(scratch.Path() / "plain");
  }
  const size_t size = fs::file_size(file);
  if (size == 0) return {};
  const int descriptor = open(file.c_str(), O_RDONLY | O_CLOEXEC);
  void* address = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  close(descriptor);
  if (address == MAP_FAILED) throw Error("cannot read {}", file.string());
  const std::shared_ptr<void> mapping(address, [size](void* start) { munmap(start, size); });

  const std::string_view bytes(static_cast<const char*>(address), size);
  Edits edits;
  for (protozero::pbf_reader trace(bytes.data(), size); trace.next(kPacket, kNested);) {
    protozero::pbf_reader packet = trace.get_message();
    if (!packet.next(kTrackDescriptor, kNested)) continue;
    protozero::pbf_reader track = packet.get_message();
    if (!track.next(kProcess, kNested)) continue;
    std::vector<std::string_view> arguments;
    for (protozero::pbf_reader process = track.get_message();
         process.next(kCommandLine, kNested);) {
      const protozero::data_view argument = process.get_view();
      arguments.emplace_back(argument.data(), argument.size());
    }
    MaskInPlace(bytes, arguments, edits);
  }
  return edits;
}

Edits EditsFor(const fs::path& file) {
  try {
    if (CsvStem(file) == "sysinfo") return SysinfoEdits(file);
    if (file.filename() == "profiling_config.yaml") return ConfigEdits(file);
    const fs::path extension = (IsGzipped(file) ? file.stem() : file).extension();
    if (extension == ".pftrace" || extension == ".perfetto-trace") return PerfettoEdits(file);
    return IsRocprofv3Json(file) ? JsonEdits(file) : Edits();
  } catch (const Error&) {
    throw;
  } catch (const std::exception&) {
    throw Error("{} is damaged, so secrets in it cannot be found; move it away and import again",
                file.string());
  }
}

// The SQL that empties each process's environment and masks its command, where that is needed.
std::string RocpdUpdates(const fs::path& file) {
  ReadOnlyDatabase database(file);
  Words tables;
  database.ForEachRow(
      "SELECT printf('\"%w\"', name) FROM sqlite_master "
      "WHERE type = 'table' AND name LIKE 'rocpd_info_process%'",
      [&](const SqlRow& row) { tables.emplace_back(row.Text(0)); });
  std::string updates;
  for (const std::string& table : tables) {
    database.ForEachRow("SELECT rowid, command, environment FROM " + table, [&](const SqlRow& row) {
      const std::string masked = MaskSecretsInLine(row.Text(1));
      if (masked == row.Text(1) && row.Text(2) == "{}") return;
      const std::unique_ptr<char, void (*)(void*)> quoted(sqlite3_mprintf("%Q", masked.c_str()),
                                                          sqlite3_free);
      updates += Format("UPDATE {} SET environment = '{{}}', command = {} WHERE rowid = {};", table,
                        quoted.get(), row.Integer(0).value_or(0));
    });
  }
  return updates;
}

bool CopyRocpd(const fs::path& file, const fs::path& copy) {
  const std::string updates = RocpdUpdates(file);
  if (updates.empty()) return false;
  fs::copy_file(file, copy);
  fs::permissions(copy, fs::perms::owner_write, fs::perm_options::add);
  sqlite3* opened = nullptr;
  sqlite3_open_v2(copy.c_str(), &opened, SQLITE_OPEN_READWRITE, nullptr);
  const std::unique_ptr<sqlite3, int (*)(sqlite3*)> database(opened, sqlite3_close);
  sqlite3_db_config(opened, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, nullptr);
  // Without VACUUM, the old text would stay in free pages.
  if (sqlite3_exec(opened, (updates + "VACUUM;").c_str(), nullptr, nullptr, nullptr) != SQLITE_OK)
    throw Error("cannot take the environment out of {}: {}", file.string(), sqlite3_errmsg(opened));
  return true;
}

}  // namespace

bool CopyWithoutSecrets(const fs::path& file, const fs::path& copy) {
  if (IsRocpd(file)) return CopyRocpd(file, copy);
  const Edits edits = EditsFor(file);
  if (!edits.empty()) CopyEdited(file, edits, copy, IsGzipped(file));
  return !edits.empty();
}

}  // namespace ridge::team
