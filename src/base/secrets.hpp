#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ridge {

// Replaces with *** the values of options and variables named like credentials, passwords in URLs,
// and words that start as well-known tokens do.
std::vector<std::string> MaskSecrets(std::vector<std::string> arguments);

// The same for a command line that is already one string.
std::string MaskSecretsInLine(std::string_view line);

}  // namespace ridge
