#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

// Made-up secrets and a made-up host, and synthetic recordings that have them.
namespace ridge::test {

inline constexpr std::string_view kPrivateHost = "wombat17";

// Arguments with over thirty secrets, in the forms in which programs take them.
const std::vector<std::string>& PrivateArguments();

// The secrets that are in the text, and the host if it is.
std::vector<std::string> PrivateTextIn(std::string_view text);
size_t SecretCount();

// The names and contents of a file or of all below a folder, gzip's and Ridge's also decompressed.
std::string AllBytesOf(const std::filesystem::path& path);

// Writes a recording of each tool into a folder of its own, and returns those folders' names. They
// are of "train.py" with those arguments on that host. "profile" and "trace" are Ridge's.
std::vector<std::string> WritePrivateRecordings(const std::filesystem::path& folder);

}  // namespace ridge::test
