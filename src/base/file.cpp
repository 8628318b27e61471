#include "base/file.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include <unistd.h>

#include "base/error.hpp"
#include "base/sidecar.hpp"
#include "base/transient_path.hpp"

namespace ridge {
namespace fs = std::filesystem;
namespace {

struct Close {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, Close>;

void CheckFree(const fs::path& target, IfExists if_exists) {
  const fs::path place = PlaceOf(target);
  const fs::file_status status = fs::symlink_status(place);
  if (!fs::exists(status)) return;
  if (std::error_code unknown; fs::is_other(place, unknown))
    throw Error("{} is not an ordinary file; choose another name", target.string());
  if (fs::is_directory(status)) CheckNotCurrentFolder(place);
  if (if_exists == IfExists::kReplace || (fs::is_directory(status) && fs::is_empty(place))) return;
  throw Error("{} already exists; choose another name or pass --overwrite", target.string());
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

void WriteFileInPieces(const fs::path& path, const std::function<void(const TextSink&)>& make) {
  const File file(std::fopen(path.c_str(), "wbe"));
  const auto check = [&](bool is_written) {
    if (!is_written) throw Error("cannot write {}: {}", path.string(), std::strerror(errno));
  };
  check(file != nullptr);
  make([&](std::string_view piece) {
    check(std::fwrite(piece.data(), 1, piece.size(), file.get()) == piece.size());
  });
  check(std::fflush(file.get()) == 0);
}

void WriteFile(const fs::path& path, std::string_view contents) {
  WriteFileInPieces(path, [&](const TextSink& write) { write(contents); });
}

void Publish(const fs::path& target, IfExists if_exists,
             const std::function<void(const fs::path&)>& write) {
  const fs::path place = PlaceOf(target);
  CheckFree(target, if_exists);
  std::error_code error;
  fs::create_directories(place.parent_path(), error);
  if (error || access(place.parent_path().c_str(), W_OK) != 0) {
    throw Error("cannot write {}: {}", target.string(),
                error ? error.message() : std::strerror(errno));
  }

  ClearEndedSidecars(place);
  const TransientPath fresh(SidecarPath(place, kDraftRole));
  try {
    write(fresh.Path());
  } catch (const Error& failure) {
    // Users know the output only by its final name.
    std::string message = failure.what();
    const std::string& draft = fresh.Path().native();
    const size_t at = message.find(draft);
    if (at == std::string::npos) throw;
    throw Error("{}", message.replace(at, draft.size(), target.string()));
  }
  CheckFree(target, if_exists);
  const fs::file_status status = fs::symlink_status(place);
  if (fs::exists(status) && fs::is_directory(status) != fs::is_directory(fresh.Path())) {
    throw Error("{} is {}a folder; choose another name", target.string(),
                fs::is_directory(status) ? "" : "not ");
  }
  MoveIntoPlace(fresh.Path(), place);
}

void CheckNotCurrentFolder(const fs::path& place) {
  std::error_code is_gone;
  const fs::path current = fs::current_path(is_gone);
  if (is_gone || !IsInside(current, place)) return;
  throw Error("replacing {} would remove the current folder; run ridge from outside it",
              place.string());
}

bool IsInside(const fs::path& path, const fs::path& folder) {
  const fs::path inner = fs::weakly_canonical(fs::absolute(path));
  const fs::path outer = PlaceOf(fs::weakly_canonical(fs::absolute(folder)));
  return std::ranges::mismatch(outer, inner).in1 == outer.end();
}

}  // namespace ridge
