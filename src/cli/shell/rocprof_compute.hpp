#pragma once

#include <string>
#include <string_view>

#include "cli/shell/options.hpp"

// What Ridge takes or says only for the sake of rocprof-compute's users: docs/rocprof-compute.md.
namespace ridge::rocprof_compute {

// Accepts that tool's options for `command`, or for none if it is empty. Each becomes one of
// Ridge's own, a note or a usage error. Call it before the command declares its options.
void DeclareOldOptions(std::string_view command, Options& options);

// Prints a note for each of its environment variables that is set.
void NoteOldVariables();

// Scripts test the version to learn which options exist, so this names the release matched.
std::string VersionText(std::string_view ridge_version);

}  // namespace ridge::rocprof_compute
