#include <limits>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include <re2/re2.h>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/json_writer.hpp"
#include "base/text.hpp"
#include "import/input_file.hpp"
#include "import/json_records.hpp"
#include "import/rocprofv3/process_readers.hpp"
#include "import/traces/chrome_items.hpp"
#include "store/workload/harmless.hpp"
#include "team/scrub/output_file.hpp"

namespace ridge::team {
namespace {

// Copies a JSON file of any size, with other strings in place of some. It starts at the first.
class EditedJson {
 public:
  explicit EditedJson(const Copying& copying) : copying_(copying), input_(copying.file) {}

  // In the order of the file.
  void Replace(const JsonString& string, std::string_view text) {
    if (text == string.text) return;
    AdvanceTo(string.begin, true);
    JsonWriter quoted;
    quoted.Value(text);
    output_->Write(Trim(quoted.Take()));
    AdvanceTo(string.end, false);
  }

  // `end` is where the file stops being JSON, if it does.
  bool Finish(std::optional<uint64_t> end) {
    if (!output_ && !end) return false;
    AdvanceTo(end.value_or(std::numeric_limits<uint64_t>::max()), true);
    output_->Finish();
    return true;
  }

 private:
  void AdvanceTo(uint64_t offset, bool is_kept) {
    if (!output_) output_.emplace(copying_);
    while (const size_t count = input_.Read(
               buffer_.data(), std::min<uint64_t>(buffer_.size(), offset - position_))) {
      position_ += count;
      if (is_kept) output_->Write({buffer_.data(), count});
    }
  }

  const Copying& copying_;
  InputFile input_;
  std::optional<OutputFile> output_;
  std::string buffer_ = std::string(size_t{64} << 10, '\0');
  uint64_t position_ = 0;
};

// rocprof v1 appends what rocminfo prints.
bool DescribesGpu(const JsonString& string) {
  static const RE2 kLine(R"(otherData\.Agent\d+\.(?:Name gfx\w{3,4}|.*ComputeUnit \d+))");
  return RE2::FullMatch(Format("{} {}", string.path, string.text), kLine);
}

class ChromeTrace {
 public:
  explicit ChromeTrace(const Copying& copying) : copying_(copying), copy_(copying) {}

  bool Copy() {
    const std::optional<uint64_t> end = ReadJsonStrings(
        copying_.file, [&](const JsonString& string) { Take(string); },
        [&](std::string_view path) {
          if (path.empty() || path == "traceEvents") EndEvent();
        });
    if (end) RefuseIfReadFurther();
    EndEvent();
    return copy_.Finish(end);
  }

 private:
  // The copy ends at the first fault, while a report skips it.
  void RefuseIfReadFurther() const {
    const ChromeFlaws flaws = ReadChromeItems(copying_.file, [](const ChromeItem&) {});
    if (flaws.events + flaws.other_items == 0) return;
    throw Error(
        "{} is no valid JSON on line {}, so Ridge cannot take out what is private after that. "
        "Import what `ridge export --format chrome` makes of it, or pass --with-private",
        copying_.file.string(), flaws.first_line);
  }

  // What an event's arguments mean depends on its phase, which may come after them.
  void Take(const JsonString& string) {
    constexpr std::string_view kEvents = "traceEvents.";
    if (!string.is_in_list && !string.path.starts_with(kEvents)) {
      const bool is_kept =
          string.path == "deviceProperties.name" || string.path == "displayTimeUnit" ||
          string.path == "distributedInfo.backend" || string.path.starts_with("stackFrames.") ||
          string.path == "distributedInfo.rank" || DescribesGpu(string);
      return copy_.Replace(string, is_kept ? string.text : "");
    }
    JsonString& kept = event_.emplace_back(string);
    if (!string.is_in_list) kept.path.erase(0, kEvents.size());
    is_metadata_ |= kept.path == "ph" && kept.text == "M";
    names_thread_ |= kept.path == "name" && kept.text == "thread_name";
  }

  void EndEvent() {
    // A list goes whole, or the numbers among a command's arguments would stay.
    std::vector<std::string> stored;
    std::set<std::string_view> emptied;
    for (const JsonString& string : event_) {
      if (stored.emplace_back(Stored(string.path, string.text)).empty() && !string.text.empty())
        emptied.insert(string.path);
    }
    for (size_t i = 0; i < event_.size(); ++i)
      copy_.Replace(event_[i], emptied.contains(event_[i].path) ? "" : stored[i]);
    event_.clear();
    is_metadata_ = names_thread_ = false;
  }

  [[nodiscard]] std::string StoredName(const std::string& text, bool is_of_thread) const {
    return (is_of_thread ? HarmlessThreadName : HarmlessForeignProcessName)(text, copying_.hosts);
  }

  std::string Stored(std::string_view key, const std::string& text) {
    constexpr std::string_view kArguments = "args.";
    if (key == "pid" || key == "tid") return StoredId(text, key == "tid");
    if (is_metadata_ && (key == "args.name" || key == "args.labels"))
      return StoredName(text, names_thread_);
    for (const std::string_view kept : {"ph", "cat", "name", "id", "id2.local", "id2.global",
                                        "bind_id", "bp", "s", "scope", "cname"}) {
      if (key == kept) return text;
    }
    if (key.starts_with(kArguments)) key.remove_prefix(kArguments.size());
    return IsHarmlessEventArgument(key, text) ? text : "";
  }

  // An id that is a text is also a name. Those that are cut short must still differ.
  const std::string& StoredId(const std::string& text, bool is_of_thread) {
    const auto [entry, is_new] = ids_.try_emplace({text, is_of_thread}, text);
    if (!is_new || IsHarmlessEventArgument("", text)) return entry->second;
    const std::string name = StoredName(text, is_of_thread);
    if (name != text)
      entry->second = Format("{} #{}", name.empty() ? "Process" : name, ids_.size());
    return entry->second;
  }

  const Copying& copying_;
  EditedJson copy_;
  std::vector<JsonString> event_;
  bool is_metadata_ = false;
  bool names_thread_ = false;
  std::map<std::pair<std::string, bool>, std::string> ids_;
};

}  // namespace

bool CopyChromeTrace(const Copying& copying) { return ChromeTrace(copying).Copy(); }

// Each process has its metadata. Further on, the files that the tool wrote are named, in a folder
// that is called after the host.
bool CopyRocprofv3Json(const Copying& copying) {
  const std::string metadata = Format("{}.metadata.", kJsonRoot);
  EditedJson copy(copying);
  bool follows_command = false;
  return copy.Finish(ReadJsonStrings(
      copying.file,
      [&](const JsonString& string) {
        if (string.path.ends_with("_filenames"))
          return copy.Replace(string, string.text.substr(string.text.rfind('/') + 1));
        if (!string.path.starts_with(metadata)) return;
        const bool is_command = string.path.ends_with(".command");
        const bool is_program = !std::exchange(follows_command, is_command) && is_command;
        copy.Replace(string, is_program ? ProgramName(string.text) : "");
      },
      [&](std::string_view) { follows_command = false; }));
}

}  // namespace ridge::team
