#include <cmath>
#include <ctime>
#include <filesystem>

#include <unistd.h>

#include "base/terminal.hpp"
#include "base/terminal_text.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/share/database_access.hpp"
#include "cli/shell/output_place.hpp"
#include "store/native/own_files.hpp"
#include "team/fetch.hpp"
#include "team/generation.hpp"
#include "team/import_job.hpp"

namespace ridge {
namespace fs = std::filesystem;
namespace {

constexpr int kWholeName = 5;
constexpr size_t kLongestTeam = 13;

// One line of a terminal, which is cleared again with the object.
class ProgressBar {
 public:
  explicit ProgressBar(bool is_wanted) : is_shown_(is_wanted && isatty(STDERR_FILENO)) { Show(0); }
  ~ProgressBar() {
    if (is_shown_) PrintDiagnostic("\r\033[K");
  }
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  void Show(double fraction) {
    constexpr int kWidth = 40;
    const int percent = static_cast<int>(std::lround(100 * fraction));
    if (!is_shown_ || percent == percent_) return;
    percent_ = percent;
    PrintDiagnostic(Format("\rImporting [{:<{}}] {:3}%", std::string(percent * kWidth / 100, '#'),
                           kWidth, percent));
  }

 private:
  bool is_shown_;
  int percent_ = -1;
};

std::string Outcome(const team::ImportResult& result) {
  using Change = team::ImportResult::Change;
  const team::Entry& entry = result.entry;
  const std::string dispatches = Count(entry.dispatches, "dispatch");
  switch (result.change) {
    case Change::kAdded:
      return Format("Imported {}: {}", entry.name, dispatches);
    case Change::kReplaced:
      return Format("Replaced {}: {}", entry.name, dispatches);
    case Change::kMerged:
      return Format("Merged into {}: {} from {}. Where they overlap, the earlier counts",
                    entry.name, dispatches, Count(entry.recordings.size(), "recording"));
    default:
      return Format("{} holds this recording already", entry.name);
  }
}

std::string LocalTime(std::time_t seconds) {
  std::tm parts{};
  std::array<char, 32> text{};
  if (seconds == 0 || !localtime_r(&seconds, &parts)) return "-";
  return {text.data(), std::strftime(text.data(), text.size(), "%Y-%m-%d %H:%M", &parts)};
}

std::string ListText(const std::vector<team::Entry>& entries) {
  size_t width = 0;
  for (const team::Entry& entry : entries) width = std::max(width, DisplayWidth(entry.name));
  const auto line = [&](std::string_view name, auto... cells) {
    return Format("{}  {:<16}  {:>10}  {:>10}  {:>8}  {}\n", PadRight(Printable(name), width),
                  cells...);
  };
  std::string text = line("Name", "Imported", "Dispatches", "Recordings", "MiB", "Workload");
  for (const team::Entry& entry : entries) {
    const std::string imported = LocalTime(entry.imported_at);
    if (entry.IsFromOldTool()) {
      text += line(entry.name, imported, "-", "-", "-", "(from rocprof-compute)");
      continue;
    }
    double mib = 0;
    for (const team::StoredFiles& files : entry.recordings)
      mib += static_cast<double>(files.bytes) / (1 << 20);
    text += line(entry.name, imported, entry.dispatches, entry.recordings.size(),
                 Format("{:.2f}", mib), Printable(entry.label.team + "/" + entry.label.workload));
  }
  return text;
}

class DatabaseCommand : public Command {
 public:
  void Declare(Options& options) override {
    options.Section("What to do");
    options.Flag("-i,--import", import_, "Store the workload -w DIR for the team -t");
    options.Flag("-l,--list", list_, "List the stored workloads, or with -t those of one team");
    options.Flag("--export", export_, "Write the stored workload -w NAME to the folder -o");
    options.Flag("-r,--remove", remove_, "Drop the stored workload -w NAME, by its whole name");
    options.Section("Which workload");
    options.Text("-w,--workload", workload_, "DIR_OR_NAME",
                 "Anything that analyze -p takes, or a name");
    options.Text("-t,--team", team_, "TEAM", "At most 13 characters");
    options.Text("--name", name_, "NAME", "Store it under this name in place of its own");
    options.Integer("--kernel-verbose", name_detail_, 1, kWholeName,
                    "Levels of kernel names in the dashboards' tables; 5 is the whole name");
    output_.Declare(options, "DIR", "The folder that --export writes");
    options.Section("Connecting, unless --uri or RIDGE_DATABASE_URI says how");
    options.Text("-H,--host", host_, "HOST", "The server's name or address");
    options.Integer("-P,--port", port_, 1, UINT16_MAX, "Its port (default 27018)");
    options.Text("-u,--username", user_, "USER", "Who logs in");
    options.Text("-p,--password", password_, "PASSWORD",
                 "Safer: leave it out and be asked, or set RIDGE_DATABASE_PASSWORD");
    options.Section("");
    // The parser would quote them, and one may be a password after a mistyped option.
    options.List("STRAY", stray_words_, "", "");
    options.Footer(
        "Importing other blocks of a stored workload merges them; with --overwrite, an import\n"
        "replaces what is stored. Other commands take a stored workload as -p db:NAME.");
  }

  int Run(const Invocation& invocation) override {
    CheckOptions(invocation);
    if (import_) CheckImport();
    if (export_) output_.Claim({}, IsWorkloadFolder);
    mongo::Connection connection(GetAddress(*invocation.database));
    if (import_) Import(connection, invocation);
    if (list_) List(connection, invocation);
    if (export_) Export(connection, invocation);
    if (remove_) {
      team::Remove(connection, workload_);
      Say(invocation, Format("Removed {}", workload_));
    }
    return 0;
  }

 private:
  static bool IsWorkloadFolder(const fs::path& folder) {
    return native::IsNothingButWorkload(folder) || fs::exists(folder / "sysinfo.csv");
  }

  static void Say(const Invocation& invocation, std::string_view text) {
    if (!invocation.quiet) PrintDiagnostic(Printable(text) + "\n");
  }

  void CheckOptions(const Invocation& invocation) const {
    if (!stray_words_.empty())
      throw UsageError("a word belongs to no option; quote what has spaces");
    if (import_ + list_ + export_ + remove_ != 1)
      throw UsageError("choose one of --import, --list, --export and --remove");
    if (!invocation.program.empty())
      throw UsageError("database runs no program; see ridge profile");
    if (!list_ && workload_.empty()) throw UsageError("name the workload with -w");
    if (!import_ && !name_.empty()) throw UsageError("--name applies to --import only");
    if (!export_ && output_.IsGiven()) throw UsageError("-o applies to --export only");
    if (!host_.empty() && invocation.database->HasUriOption())
      throw UsageError("give either -H or --uri");
    if (host_.empty() && port_) throw UsageError("-P goes with -H; a URI has its own port");
  }

  void CheckImport() const {
    if (team_.empty()) throw UsageError("name the team with -t");
    if (CountCharacters(team_) > kLongestTeam)
      throw UsageError("-t takes at most {} characters", kLongestTeam);
    if (!fs::exists(fs::absolute(workload_).lexically_normal().parent_path()))
      throw Error("cannot read {}: there is no such folder", workload_);
  }

  [[nodiscard]] mongo::Address GetAddress(const DatabaseAccess& access) const {
    mongo::Address address = access.GetAddress(host_.empty() ? "" : mongo::UriOfHost(host_, port_));
    address.user = user_;
    address.password = password_;
    return address;
  }

  void Import(mongo::Connection& connection, const Invocation& invocation) const {
    team::ImportRequest request{workload_, team_, name_, output_.Overwrites()};
    request.privacy = invocation.privacy;
    if (name_detail_.value_or(kWholeName) < kWholeName)
      request.kernel_name_depth = *name_detail_ - 1;
    std::optional<ProgressBar> bar(!invocation.quiet);
    request.progress = [&](double fraction) { bar->Show(fraction); };
    const team::ImportResult result = team::Import(connection, invocation.catalog, request);
    bar->Show(1);
    bar.reset();
    for (const Note& note : result.notes) Say(invocation, "note: " + note.message);
    Say(invocation, Outcome(result));
    Say(invocation, Format("Next: ridge analyze -p {}{}", kStoredPrefix, result.entry.ShortName()));
  }

  void List(mongo::Connection& connection, const Invocation& invocation) const {
    const std::vector<team::Entry> entries =
        team::EntriesCalled(team::ListEntries(connection), team_.empty() ? "" : team_ + "/");
    if (entries.empty()) return Say(invocation, "No workloads are stored.");
    PrintOutput(ListText(entries));
  }

  void Export(mongo::Connection& connection, const Invocation& invocation) {
    const size_t prefix = workload_.starts_with(kStoredPrefix) ? kStoredPrefix.size() : 0;
    const team::Entry entry = team::OnlyEntryCalled(connection, workload_.substr(prefix));
    std::vector<Note> notes;
    output_.Write([&](const fs::path& folder) {
      notes = team::Export(connection, entry, folder, invocation.privacy);
    });
    if (!invocation.quiet) output_.Announce(notes, Printable(entry.name));
  }

  bool import_ = false;
  bool list_ = false;
  bool export_ = false;
  bool remove_ = false;
  std::string workload_;
  std::string team_;
  std::string name_;
  std::optional<int> name_detail_;
  OutputPlace output_;
  std::string host_;
  std::optional<int> port_;
  std::string user_;
  std::string password_;
  std::vector<std::string> stray_words_;
};

}  // namespace

std::unique_ptr<Command> MakeDatabaseCommand() { return std::make_unique<DatabaseCommand>(); }

}  // namespace ridge
