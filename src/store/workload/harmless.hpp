#pragma once

#include <span>
#include <string>
#include <string_view>

// The lists of what may be stored and shown without --with-private. What they do not name is taken
// to be private.
namespace ridge {

inline constexpr std::string_view kLeftOut = "***";
inline constexpr std::string_view kSomeHost = "HOST";

// An argument of a program that is about to run here: itself if it is an option's name or a small
// number, the base name of an existing file, and otherwise kLeftOut. Of --NAME=VALUE, the name
// stays and the value is judged alike.
std::string HarmlessArgument(std::string_view argument);

// "python3" for "/bin/python3 train.py". Empty unless the line starts with a plain file name.
std::string ProgramName(std::string_view command_line);

// A program may put its command line in its name. This is the program's name, and what follows it
// of words such as those in "GPU 0 stream 7".
std::string HarmlessProcessName(std::string_view name);

// The same where another tool gave the name, which may start with a host's. It is empty if the
// first word has one of `hosts` in it, or is numbered as the nodes of a cluster are.
std::string HarmlessForeignProcessName(std::string_view name, std::span<const std::string> hosts);

// Of a thread or queue: all of a name that is a few plain words, and else as much as of a process.
std::string HarmlessThreadName(std::string_view name, std::span<const std::string> hosts = {});

// Whether a line of System Info is a number, or describes hardware or its software.
bool IsHarmlessProperty(std::string_view name, std::string_view value);

// Whether what another tool attached to an event is numbers, or a known description of GPU work.
bool IsHarmlessEventArgument(std::string_view name, std::string_view value);

// With kSomeHost wherever one of `hosts` stands as a word of its own.
std::string WithoutHosts(std::string text, std::span<const std::string> hosts);

// For a path, or a sentence that may quote one. A host that is called by a short word, such as
// "gpu", goes only where tools put one: as a folder, or at the start of a trace's name.
std::string WithoutHostsInPaths(std::string text, std::span<const std::string> hosts);

}  // namespace ridge
