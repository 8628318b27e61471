#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

// The vendors' programs that turn binaries into text.
namespace ridge::isa {

// Every llvm-objdump that is installed, the likeliest to know a new GPU first. Throws Error, saying
// how to get one, if there is none.
std::vector<std::filesystem::path> FindObjdumps();

// Another program of the same LLVM as `objdump`; empty if that lacks it.
std::filesystem::path LlvmToolBeside(const std::filesystem::path& objdump, std::string_view name);

// "nvdisasm" or "cuobjdump". Throws Error, saying how to get it, if it is not installed.
std::filesystem::path FindCudaTool(std::string_view name);

// Returns what the tool prints when run in `folder`, with the file `input` there, if any, as its
// standard input. Throws Error, with the tool's own complaint, if it fails.
std::string RunTool(const std::filesystem::path& tool, std::vector<std::string> arguments,
                    const std::filesystem::path& folder, const std::string& input = "/dev/null");

}  // namespace ridge::isa
