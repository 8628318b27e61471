#include "base/temporary_folder.hpp"

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "base/error.hpp"

namespace ridge {
namespace fs = std::filesystem;

TemporaryFolder::TemporaryFolder(fs::path parent) {
  std::error_code no_such_folder;
  if (parent.empty()) parent = fs::temp_directory_path(no_such_folder);
  std::string path = fs::absolute(no_such_folder ? "/tmp" : parent) / "ridge-XXXXXX";
  if (!mkdtemp(path.data())) {
    throw Error("cannot make {}: {}; set TMPDIR", path, std::strerror(errno));
  }
  path_ = path;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace ridge
