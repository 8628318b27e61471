#include "cli/shell/output_place.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/terminal.hpp"
#include "base/terminal_text.hpp"

namespace ridge {
namespace fs = std::filesystem;

bool IsAmongInputs(const fs::path& output, const std::vector<std::string>& inputs) {
  return std::ranges::any_of(
      inputs, [&](const std::string& input) { return !input.empty() && IsInside(output, input); });
}

void OutputPlace::Declare(Options& options, const std::string& value_name,
                          const std::string& help) {
  options.Text("-o,--output", path_, value_name, help);
  options.Flag("--overwrite", overwrite_,
               "Replace an earlier output, once the new one is complete");
}

void OutputPlace::Claim(const std::vector<std::string>& inputs,
                        const FolderTest& is_earlier_output) {
  if (path_.empty()) throw UsageError("say where to write with -o");
  if (path_ == "-") throw UsageError("-o takes a path: this output cannot go to a pipe");
  CheckFree(is_earlier_output);
  if (!IsAmongInputs(path_, inputs)) claim_.emplace(path_);
}

void OutputPlace::CheckFree(const FolderTest& is_earlier_output) const {
  const bool is_folder = fs::is_directory(path_);
  if (!fs::exists(path_) || (is_folder && fs::is_empty(path_))) return;
  if (is_folder && !is_earlier_output(path_)) {
    throw Error("{} is a folder that holds other files; choose another name", path_);
  }
  if (!overwrite_) throw Error("{} already exists; choose another name or pass --overwrite", path_);
}

void OutputPlace::CheckApartFrom(const fs::path& input, const Workload& workload) const {
  // A recording that was read from one file of the named folder is that whole folder.
  const bool is_folder_of_files = !fs::is_directory(workload.source) &&
                                  IsInside(input, fs::absolute(workload.source).parent_path());
  const fs::path& recording = is_folder_of_files ? input : workload.source;
  if (IsInside(path_, recording) || IsInside(recording, path_)) {
    throw Error(
        "writing {} would change the workload {}, which Ridge never does; choose another place",
        path_, recording.string());
  }
}

void OutputPlace::Announce(const std::vector<Note>& notes, std::string_view contents) const {
  for (const Note& note : notes) PrintDiagnostic(Format("note: {}\n", Printable(note.message)));
  PrintDiagnostic(Format("Wrote {}: {}\n", path_, contents));
}

void OutputPlace::Write(const std::function<void(const fs::path&)>& write) {
  if (!claim_) claim_.emplace(path_);
  claim_->Publish(overwrite_ ? IfExists::kReplace : IfExists::kRefuse, write);
}

}  // namespace ridge
