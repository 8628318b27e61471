#include "base/file.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include <unistd.h>

#include "base/error.hpp"

namespace ridge {
namespace fs = std::filesystem;
namespace {

struct Close {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, Close>;

fs::path WithoutTrailingSlash(const fs::path& path) {
  return path.has_filename() ? path : path.parent_path();
}

fs::path Beside(const fs::path& target, std::string_view role) {
  return target.parent_path() / Format(".{}.{}-{}", target.filename().string(), role, getpid());
}

}  // namespace

std::string ReadSmallFile(const fs::path& path, size_t max_bytes) {
  const auto check_size = [&](uintmax_t bytes) {
    if (bytes <= max_bytes) return;
    throw Error("{} is larger than the limit of {} KiB", path.string(), max_bytes >> 10);
  };
  std::string contents;
  std::error_code has_no_size;  // As a pipe has none.
  if (const uintmax_t bytes = fs::file_size(path, has_no_size); !has_no_size) {
    check_size(bytes);
    contents.reserve(bytes);
  }
  const File file(std::fopen(path.c_str(), "rbe"));
  std::array<char, 1 << 14> buffer;
  while (file && !std::feof(file.get()) && !std::ferror(file.get())) {
    contents.append(buffer.data(), std::fread(buffer.data(), 1, buffer.size(), file.get()));
    check_size(contents.size());
  }
  if (!file || std::ferror(file.get())) {
    throw Error("cannot read {}: {}", path.string(), std::strerror(errno));
  }
  return contents;
}

void WriteFile(const fs::path& path, std::string_view contents) {
  const File file(std::fopen(path.c_str(), "wbe"));
  if (!file || std::fwrite(contents.data(), 1, contents.size(), file.get()) != contents.size() ||
      std::fflush(file.get()) != 0) {
    throw Error("cannot write {}: {}", path.string(), std::strerror(errno));
  }
}

void Publish(const fs::path& target, IfExists if_exists,
             const std::function<void(const fs::path&)>& write) {
  const fs::path place = WithoutTrailingSlash(fs::absolute(target).lexically_normal());
  const bool exists = fs::exists(fs::symlink_status(place));
  const bool is_folder = exists && fs::is_directory(fs::symlink_status(place));
  if (exists && if_exists == IfExists::kRefuse && !(is_folder && fs::is_empty(place))) {
    throw Error("{} already exists; choose another name or pass --overwrite", target.string());
  }
  std::error_code error;
  fs::create_directories(place.parent_path(), error);
  if (error || access(place.parent_path().c_str(), W_OK) != 0) {
    throw Error("cannot write {}: {}", target.string(),
                error ? error.message() : std::strerror(errno));
  }

  const fs::path fresh = Beside(place, "new");
  const fs::path old = Beside(place, "old");
  try {
    write(fresh);
    if (exists && is_folder != fs::is_directory(fresh)) {
      throw Error("{} is {}a folder; choose another name", target.string(),
                  is_folder ? "" : "not ");
    }
    if (is_folder) fs::rename(place, old);
    fs::rename(fresh, place);
  } catch (...) {
    fs::remove_all(fresh, error);
    fs::rename(old, place, error);
    throw;
  }
  fs::remove_all(old, error);
}

bool IsInside(const fs::path& path, const fs::path& folder) {
  const fs::path inner = fs::weakly_canonical(fs::absolute(path));
  const fs::path outer = WithoutTrailingSlash(fs::weakly_canonical(fs::absolute(folder)));
  return std::ranges::mismatch(outer, inner).in1 == outer.end();
}

}  // namespace ridge
