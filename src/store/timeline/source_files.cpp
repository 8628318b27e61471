#include "store/timeline/source_files.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "base/format.hpp"

namespace ridge::timeline {
namespace {

// The part of the path from its Python package on, if it is installed or Python's own.
std::optional<std::string_view> InPackage(std::string_view path) {
  for (const std::string_view folder : {"/site-packages/", "/dist-packages/"}) {
    if (const size_t found = path.rfind(folder); found != path.npos)
      return path.substr(found + folder.size());
  }
  constexpr std::string_view kLibrary = "/lib/python3.";
  const size_t found = path.rfind(kLibrary);
  if (found == path.npos) return std::nullopt;
  const size_t end = path.find_first_not_of("0123456789t", found + kLibrary.size());
  return end != path.npos && path[end] == '/' ? std::optional(path.substr(end + 1)) : std::nullopt;
}

// Wherever its cache is, torch.compile writes files such as "ab/cab...z.py", named by a hash.
bool IsInductors(std::string_view path) {
  constexpr size_t kLength = 59;
  if (path.size() < kLength) return false;
  const std::string_view end = path.substr(path.size() - kLength);
  return end[0] == '/' && end.substr(3, 2) == "/c" && end.substr(1, 2) == end.substr(5, 2);
}

}  // namespace

bool IsOwnSource(std::string_view path) {
  constexpr auto kTypedIn =
      std::to_array<std::string_view>({"<stdin>", "<python-input", "<ipython-input"});
  constexpr auto kSystemFolders = std::to_array<std::string_view>(
      {"/lib/", "/lib64/", "/usr/lib", "/usr/include/", "/usr/local/lib", "/usr/local/include/",
       "/usr/local/cuda", "/opt/rocm", "/opt/nvidia/"});
  constexpr auto kOfTools = std::to_array<std::string_view>(
      {"/include/c++/", "-linux/include/", "/include/crt/", "/include/hip/", "/cuda_runtime.h",
       "/sysdeps/", "/tmpxft_", "/torchinductor_"});
  const auto starts = [&](std::string_view start) { return path.starts_with(start); };
  const auto has = [&](std::string_view part) { return path.find(part) != path.npos; };
  if (path.starts_with('<')) return std::ranges::any_of(kTypedIn, starts);
  return !path.empty() && !InPackage(path) && !IsInductors(path) &&
         std::ranges::none_of(kSystemFolders, starts) && std::ranges::none_of(kOfTools, has);
}

const std::string& SourceFiles::NameOf(std::string_view path) {
  if (const auto known = names_.find(path); known != names_.end()) return known->second;
  std::string name(path);
  const bool has_folder = path.find('/') != path.npos;
  if (privacy_ == Privacy::kWithPrivate) {
    if (has_folder && !IsWholePath(path)) name = "./" + name;
  } else if (const std::optional<std::string_view> inner = InPackage(path)) {
    name = *inner;
  } else if (!path.empty()) {
    name = path.substr(path.rfind('/') + 1);
    if (const int use = ++uses_[name]; use > 1) name += Format("#{}", use);
  }
  return names_.emplace(path, std::move(name)).first->second;
}

void SourceFiles::Filter(record::TraceDefinitions& piece) {
  const auto filter = [&](std::string& file) {
    if (IsWholePath(file)) file = NameOf(file);
  };
  for (const record::StackFrame& frame : piece.stacks) {
    if (const size_t index = frame.file - earlier_names_ - 1; index < piece.names.size())
      filter(piece.names[index]);
  }
  earlier_names_ += piece.names.size();
  for (record::LocatedName& located : piece.located_names) {
    for (record::SourcePlace& place : located.places) filter(place.file);
  }
}

}  // namespace ridge::timeline
