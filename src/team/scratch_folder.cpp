#include "team/scratch_folder.hpp"

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.hpp"

namespace ridge::team {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view kPrefix = "ridge-database-";

int OpenFolder(const fs::path& folder) {
  return open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

// A folder in use is locked, or still empty.
void RemoveAbandoned(const fs::path& parent) {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(parent, ignored)) {
    if (!entry.path().filename().native().starts_with(kPrefix)) continue;
    const int folder = OpenFolder(entry);
    if (folder < 0) continue;
    struct stat status = {};
    if (fstat(folder, &status) == 0 && status.st_uid == geteuid() &&
        !fs::is_empty(entry, ignored) && flock(folder, LOCK_EX | LOCK_NB) == 0) {
      fs::remove_all(entry, ignored);
    }
    close(folder);
  }
}

}  // namespace

ScratchFolder::ScratchFolder() {
  const char* chosen = std::getenv("TMPDIR");
  const fs::path parent = fs::absolute(chosen && *chosen ? chosen : "/tmp");
  RemoveAbandoned(parent);
  std::string pattern = parent / Format("{}XXXXXX", kPrefix);
  if (!mkdtemp(pattern.data())) {
    throw Error("cannot make a folder in {}: {}; set TMPDIR to another place", parent.string(),
                std::strerror(errno));
  }
  path_ = pattern;
  lock_ = OpenFolder(path_);
  flock(lock_, LOCK_EX);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
  close(lock_);
}

}  // namespace ridge::team
