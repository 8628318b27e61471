#pragma once

#include <filesystem>

namespace ridge::team {

// Other profilers record the program's command line as it was typed, and rocpd databases its whole
// environment. If `file` holds such secrets, this writes it to `copy` without them and returns
// true.
bool CopyWithoutSecrets(const std::filesystem::path& file, const std::filesystem::path& copy);

}  // namespace ridge::team
