#include <cstdlib>
#include <filesystem>

#include "base/format.hpp"
#include "cuda/api/api.hpp"

namespace ridge::collector::cuda {
namespace fs = std::filesystem;
namespace {

void AddPythonFolders(const fs::path& prefix, std::vector<fs::path>& folders) {
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(prefix / "lib", absent)) {
    if (!entry.path().filename().native().starts_with("python")) continue;
    for (const char* packages : {"site-packages", "dist-packages"}) {
      folders.push_back(entry.path() / packages / "nvidia/cu13/lib");
      folders.push_back(entry.path() / packages / "nvidia/cuda_cupti/lib");
    }
  }
  folders.push_back(prefix / "lib");
}

void AddToolkitFolders(const fs::path& toolkit, std::vector<fs::path>& folders) {
  for (const char* folder : {"lib64", "extras/CUPTI/lib64", "lib"}) {
    folders.push_back(toolkit / folder);
  }
}

std::vector<fs::path> SharedFolders() {
  std::vector<fs::path> folders;
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH", "CUDA_ROOT"}) {
    if (const char* toolkit = std::getenv(variable)) AddToolkitFolders(toolkit, folders);
  }
  for (const char* variable : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
    if (const char* prefix = std::getenv(variable)) AddPythonFolders(prefix, folders);
  }
  if (const char* home = std::getenv("HOME")) AddPythonFolders(fs::path(home) / ".local", folders);
  folders.emplace_back(RIDGE_CUPTI_FOLDER);
  for (const char* toolkit : {"/usr/local/cuda", "/opt/cuda"}) AddToolkitFolders(toolkit, folders);
  return folders;
}

}  // namespace

std::vector<std::string> Cupti::Candidates(const fs::path& program, int driver_version) {
  std::vector<std::string> names;
  for (const int major : {13, 12}) {
    if (driver_version == 0 || driver_version >= 1000 * major)
      names.push_back(Format("libcupti.so.{}", major));
  }
  std::vector<std::string> candidates;
  const auto add = [&](const std::string& name, const std::vector<fs::path>& folders) {
    for (const fs::path& folder : folders) {
      // An empty variable must not make this the working directory.
      if (folder.is_absolute()) candidates.push_back((folder / name).lexically_normal());
    }
  };

  // PyTorch loads the copy in its environment, which may lack counters that a later one would plan.
  std::vector<fs::path> own;
  if (program.has_parent_path()) AddPythonFolders(program.parent_path() / "..", own);
  for (const std::string& name : names) add(name, own);

  const std::vector<fs::path> shared = SharedFolders();
  for (const std::string& name : names) {
    candidates.push_back(name);
    add(name, shared);
  }
  return candidates;
}

}  // namespace ridge::collector::cuda
