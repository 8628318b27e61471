#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/share/database_access.hpp"
#include "cli/shell/output_place.hpp"
#include "import/import.hpp"
#include "store/native/native.hpp"
#include "store/native/own_files.hpp"
#include "store/workload/merge.hpp"

namespace ridge {
namespace {

class MergeCommand : public Command {
 public:
  void Declare(Options& options) override {
    options.List("WORKLOAD", paths_, "",
                 "Two or more profiles of one program. Where they overlap, the first counts");
    output_.Declare(options, "DIR", "The workload to write");
    options.Text("-n,--name", name_, "NAME", "Its name; by default that of the first profile");
  }

  int Run(const Invocation& invocation) override {
    if (paths_.size() < 2)
      throw UsageError("name at least two workloads, as in ridge merge A B -o DIR");
    output_.Claim(paths_, native::IsNothingButWorkload);
    std::vector<Workload> profiles;
    for (const std::string& given : paths_) {
      const std::string path = invocation.database->Locate(given);
      output_.CheckApartFrom(
          path, profiles.emplace_back(ImportWorkload(path, {.privacy = invocation.privacy})));
      if (profiles.back().dispatches.empty()) throw Error("{} holds no kernel launch", given);
    }
    Workload merged = MergeWorkloads(std::move(profiles), invocation.privacy);
    if (!name_.empty()) merged.name = name_;
    output_.Write(
        [&](const std::filesystem::path& folder) { WriteNativeWorkload(merged, folder); });

    if (invocation.quiet) return 0;
    output_.Announce(
        merged.notes,
        Format("{} of {}, with {}", Count(merged.dispatches.size(), "dispatch"),
               Count(merged.kernels.size(), "kernel"), Count(merged.passes.size(), "pass")));
    return 0;
  }

 private:
  std::vector<std::string> paths_;
  std::string name_;
  OutputPlace output_;
};

}  // namespace

std::unique_ptr<Command> MakeMergeCommand() { return std::make_unique<MergeCommand>(); }

}  // namespace ridge
