#include "store/native/own_files.hpp"

#include <algorithm>
#include <array>
#include <string>

#include <fnmatch.h>

#include "base/error.hpp"
#include "store/native/native.hpp"

namespace ridge::native {
namespace fs = std::filesystem;
namespace {

// Patterns for paths inside a workload.
constexpr std::array kParts{"ridge-workload.json",
                            "workload.rec",
                            "timeline",
                            "timeline/trace.rec",
                            "timeline/events-0.rec",
                            "roofline.svg",
                            "code",
                            "code/????????????????.rec",
                            "code/????????????????.text.rec",
                            "inventory",
                            "inventory/[0-9]*-[0-9]*.rec",
                            "rank-*[0-9]",
                            "rank-*/finished",
                            "rank-*/run-*[0-9]",
                            "rank-*/run-*/run.rec",
                            "rank-*/run-*/trace.rec",
                            "rank-*/run-*/totals.rec",
                            "rank-*/run-*/samples.rec",
                            "rank-*/run-*/process-*[0-9].rec",
                            "rank-*/run-*/events-*[0-9].rec"};

// Patterns for the names of what a writer has not finished, in any of those folders. NFS keeps a
// deleted file that is still open under the last.
constexpr std::array kDrafts{".manifest-*", ".draft-*",         ".*.rec.new*", ".run-*[0-9]",
                             ".tool",       ".workload.lock_*", ".nfs*"};

template <size_t kCount>
bool Matches(const std::array<const char*, kCount>& patterns, const fs::path& path) {
  return std::ranges::any_of(patterns, [&](const char* pattern) {
    return fnmatch(pattern, path.c_str(), FNM_PATHNAME) == 0;
  });
}

// Empty if there is none. Other ranks may be removing their folders meanwhile.
fs::path FirstStranger(const fs::path& workload, const fs::path& inner = {}) {
  std::error_code error;
  for (fs::directory_iterator entry(workload / inner, error), end; !error && entry != end;
       entry.increment(error)) {
    if (Matches(kDrafts, entry->path().filename())) continue;
    fs::path name = inner / entry->path().filename();
    if (!Matches(kParts, name)) return name;
    if (std::error_code gone; entry->is_symlink(gone) || !entry->is_directory(gone)) continue;
    if (fs::path stranger = FirstStranger(workload, name); !stranger.empty()) return stranger;
  }
  if (error && error != std::errc::no_such_file_or_directory)
    throw Error("cannot replace {}: {}", workload.string(), error.message());
  return {};
}

}  // namespace

bool IsOwnTopEntry(const fs::directory_entry& entry) {
  const fs::path name = entry.path().filename();
  return Matches(kParts, name) || Matches(kDrafts, name);
}

void CheckHoldsOnlyOwnFiles(const fs::path& folder) {
  if (const fs::path stranger = FirstStranger(folder); !stranger.empty()) {
    throw Error("{} holds other files than a Ridge workload's, such as {}, so it is not replaced",
                folder.string(), stranger.string());
  }
}

bool IsNothingButWorkload(const fs::path& folder) {
  return IsNativeWorkload(folder) && FirstStranger(folder).empty();
}

}  // namespace ridge::native
