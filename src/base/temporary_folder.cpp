#include "base/temporary_folder.hpp"

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/host_name.hpp"

namespace ridge {
namespace fs = std::filesystem;
namespace {

// Each host has its own, as a lock on a shared file system may not be seen from another. It is not
// the host's name, as reports may quote the path.
std::string Prefix() {
  return Format("ridge-temporary-{:x}.", std::hash<std::string>()(HostName()));
}

int OpenFolder(const fs::path& folder) {
  return open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

// A folder in use is locked, or still empty.
void RemoveAbandoned(const fs::path& parent, const std::string& prefix) {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(parent, ignored)) {
    if (!entry.path().filename().native().starts_with(prefix)) continue;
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

TemporaryFolder::TemporaryFolder(fs::path parent) {
  std::error_code no_such_folder;
  if (parent.empty()) parent = fs::temp_directory_path(no_such_folder);
  parent = fs::absolute(no_such_folder ? "/tmp" : parent);
  const std::string prefix = Prefix();
  RemoveAbandoned(parent, prefix);
  std::string path = parent / (prefix + "XXXXXX");
  if (!mkdtemp(path.data())) {
    throw Error("cannot make {}: {}; set TMPDIR", path, std::strerror(errno));
  }
  folder_.emplace(path);
  lock_ = OpenFolder(path);
  flock(lock_, LOCK_EX);
}

TemporaryFolder::~TemporaryFolder() {
  folder_.reset();
  close(lock_);
}

}  // namespace ridge
