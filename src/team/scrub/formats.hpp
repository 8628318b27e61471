#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/privacy.hpp"

// A function for each kind of file. It returns whether anything had to be taken out, and only then
// is the copy of use. A copy ends where its file stops being readable, and shows that it does.
namespace ridge::team {

struct Copying {
  const std::filesystem::path& file;
  const std::filesystem::path& copy;
  std::span<const std::string> hosts;
};

bool CopyChromeTrace(const Copying& copying);
bool CopyRocprofv3Json(const Copying& copying);
bool CopyPerfettoTrace(const Copying& copying);
bool CopyXPlane(const Copying& copying);
bool CopyRocpd(const Copying& copying, Privacy privacy);
bool CopyNsysExport(const Copying& copying, Privacy privacy);
bool CopyRpd(const Copying& copying, Privacy privacy);
bool CopyNcuReport(const Copying& copying, Privacy privacy);
bool CopyNcuText(const Copying& copying);
bool CopyRecords(const Copying& copying);
bool CopySysinfo(const Copying& copying);
// Nothing if it is no table of kernels, hosts or commands.
std::optional<bool> CopyTable(const Copying& copying, size_t preamble_bytes);
bool CopyProfilingConfig(const Copying& copying);
bool CopyFreeText(const Copying& copying, std::span<const std::string> commands);

// What stays of a line of System Info: all, the name of a command's program, or nothing.
std::string StoredProperty(std::string_view name, std::string_view value);

}  // namespace ridge::team
