#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/write_claim.hpp"
#include "cli/shell/options.hpp"
#include "store/workload/workload.hpp"

namespace ridge {

// Whether `output` lies in one of `inputs`. It is then claimed only once it is known to be no part
// of a workload, since a claim is a file.
bool IsAmongInputs(const std::filesystem::path& output, const std::vector<std::string>& inputs);

// Where a command that turns workloads into a new file or folder puts it: `-o` and `--overwrite`.
class OutputPlace {
 public:
  using FolderTest = std::function<bool(const std::filesystem::path&)>;

  void Declare(Options& options, const std::string& value_name, const std::string& help);

  [[nodiscard]] bool IsGiven() const { return !path_.empty(); }
  [[nodiscard]] bool Overwrites() const { return overwrite_; }

  // Fails before any work is done if nothing may be written there, and keeps other writers away.
  // A folder is replaced, with all that it holds, only if it `is_earlier_output`.
  void Claim(const std::vector<std::string>& inputs, const FolderTest& is_earlier_output);
  // Throws Error if writing would change `workload`, which was named as `input`.
  void CheckApartFrom(const std::filesystem::path& input, const Workload& workload) const;

  // See Publish.
  void Write(const std::function<void(const std::filesystem::path&)>& write);
  // Tells the user what was written, and what to know about it.
  void Announce(const std::vector<Note>& notes, std::string_view contents) const;

 private:
  void CheckFree(const FolderTest& is_earlier_output) const;

  std::string path_;
  bool overwrite_ = false;
  std::optional<WriteClaim> claim_;
};

}  // namespace ridge
