#include "standalone/unpack.hpp"

#include <cerrno>
#include <cstring>

#include <sys/stat.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/file.hpp"

namespace ridge::standalone {
namespace fs = std::filesystem;
namespace {

// In such a folder, or below one, anybody can rename ours and put another in its place.
void RefuseOpenFolders(const fs::path& parent) {
  for (fs::path folder = parent; folder.has_relative_path(); folder = folder.parent_path()) {
    const fs::perms permissions = fs::status(folder).permissions();
    if ((permissions & (fs::perms::others_write | fs::perms::sticky_bit)) ==
        fs::perms::others_write) {
      throw Error("anybody may write to {}", folder.string());
    }
  }
}

fs::path PrivateFolder(const fs::path& parent) {
  std::error_code error;
  fs::create_directories(parent, error);
  if (error) throw Error("{} cannot be made: {}", parent.string(), error.message());
  fs::path folder = fs::canonical(parent) / Format("ridge-{}", geteuid());
  RefuseOpenFolders(folder.parent_path());
  if (mkdir(folder.c_str(), S_IRWXU) != 0 && errno != EEXIST) {
    throw Error("{} cannot be made: {}", folder.string(), std::strerror(errno));
  }
  struct stat status {};
  if (lstat(folder.c_str(), &status) != 0 || !S_ISDIR(status.st_mode) ||
      status.st_uid != geteuid() || (status.st_mode & (S_IRWXG | S_IRWXO)) != 0) {
    throw Error("{} is not a folder of yours alone", folder.string());
  }
  return folder;
}

}  // namespace

fs::path Unpack(const Payload& payload, const fs::path& parent) {
  fs::path prefix = PrivateFolder(parent) / payload.id;
  for (const File& file : payload.files) {
    // Cleaners of temporary folders remove files one by one.
    std::error_code absent;
    if (fs::file_size(prefix / file.path, absent) == file.bytes.size()) continue;
    Publish(prefix / file.path, IfExists::kReplace, [&](const fs::path& fresh) {
      WriteFile(fresh, file.bytes);
      fs::permissions(fresh, fs::perms::owner_read | fs::perms::owner_exec);
    });
  }
  return prefix;
}

}  // namespace ridge::standalone
