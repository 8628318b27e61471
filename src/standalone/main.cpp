#include <cerrno>
#include <cstdlib>
#include <cstring>

#include <unistd.h>

#include "base/error.hpp"
#include "base/terminal.hpp"
#include "base/user_cache.hpp"
#include "standalone/unpack.hpp"

namespace ridge::standalone {
namespace fs = std::filesystem;
namespace {

constexpr const char* kFolderVariable = "STANDALONEBINARY_EXTRACT_DIR";

fs::path ChosenFolder() {
  const char* given = std::getenv(kFolderVariable);
  for (const char* folder : {given, RIDGE_EXTRACT_DIR}) {
    if (folder && *folder) return folder;
  }
  const std::optional<fs::path> cache = UserCache();
  return cache ? *cache / "ridge" : fs::temp_directory_path();
}

// The arguments pass unchanged, so that a link named rocprof-compute has its effect.
[[noreturn]] void Run(char** arguments) {
  const fs::path program = Unpack(CarriedPayload(), ChosenFolder()) / "bin/ridge";
  execv(program.c_str(), arguments);
  throw Error("{} cannot be run: {}", program.string(), std::strerror(errno));
}

}  // namespace
}  // namespace ridge::standalone

int main(int /*argc*/, char** argv) {
  try {
    ridge::standalone::Run(argv);
  } catch (const std::exception& error) {
    ridge::PrintDiagnostic(ridge::Format("ridge: cannot unpack: {}; set {} to another folder\n",
                                         error.what(), ridge::standalone::kFolderVariable));
    return 1;
  }
}
