#include "store/timeline/source_files.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "base/format.hpp"

namespace ridge::timeline {
namespace {

// The part of the path from its Python package on, if it is installed or Python's own.
std::optional<std::string_view> InPackage(std::string_view path) {
  for (const std::string_view folder : {"/site-packages/", "/dist-packages/", "/lib/python3."}) {
    const size_t found = path.rfind(folder);
    if (found != path.npos) return path.substr(path.find('/', found + folder.size() - 1) + 1);
  }
  return std::nullopt;
}

}  // namespace

bool IsOwnSource(std::string_view path) {
  constexpr auto kTypedIn =
      std::to_array<std::string_view>({"<string>", "<stdin>", "<python-input", "<ipython-input"});
  constexpr auto kSystemFolders = std::to_array<std::string_view>(
      {"/lib/", "/lib64/", "/usr/lib", "/usr/include/", "/usr/local/lib", "/usr/local/include/",
       "/usr/local/cuda", "/opt/rocm", "/opt/nvidia/"});
  constexpr auto kOfTools = std::to_array<std::string_view>(
      {"/include/c++/", "-linux/include/", "/include/crt/", "/include/hip/", "/cuda_runtime.h",
       "/sysdeps/", "/tmpxft_", "/torchinductor_"});
  const auto starts = [&](std::string_view start) { return path.starts_with(start); };
  const auto has = [&](std::string_view part) { return path.find(part) != path.npos; };
  if (path.starts_with('<')) return std::ranges::any_of(kTypedIn, starts);
  return !path.empty() && !InPackage(path) && std::ranges::none_of(kSystemFolders, starts) &&
         std::ranges::none_of(kOfTools, has);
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
